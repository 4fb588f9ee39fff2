//! What a study says, in its report and in the terminal alike: the verdict, what to do next, and the grounds.
//!
//! The terminal gets one screen of it, and the report the rest.

use super::advice::Advice;
use super::exact::ExactWords;
use super::words::Written;
use crate::report::Page;
use crate::study::Study;

/// A study whose files have been written.
pub(super) struct Briefing<'a> {
    pub study: &'a Study,
    pub exact: &'a ExactWords<'a>,
    pub advice: Advice,
    /// What to do with the form, if there is one.
    pub instructions: Option<&'a str>,
    pub is_finished: bool,
}

impl Briefing<'_> {
    /// What stands right under the verdict.
    fn grounds(&self) -> Vec<String> {
        let Some(fitted) = self.exact.family.fitted else {
            return self
                .exact
                .poor_readouts()
                .into_iter()
                .chain(self.exact.family.reason())
                .chain(self.exact.comparison())
                .collect();
        };
        let foresight = self.study.foresight.map(|errors| {
            format!(
                "On the new conditions, the model of the earlier round had {}.",
                super::model::describe(errors)
            )
        });
        fitted.grounds().into_iter().chain([fitted.scope()]).chain(foresight).collect()
    }

    fn caution(&self) -> Option<String> {
        (!self.is_finished).then(|| "The run stopped at a limit, so these results are partial.".to_owned())
    }

    pub fn tell(&self, written: &mut Written) {
        written.say(self.exact.verdict().1);
        written.say_all(self.caution().into_iter().chain(self.grounds()));
        match self.exact.family.fitted {
            Some(fitted) => written.say_all(fitted.missing_edges()),
            None => self.exact.tell(written),
        }
        self.advice.tell(written, self.instructions);
        self.exact.suggest(written);
    }

    pub fn page(&self) -> Page {
        let (mut page, (verdict, sentence)) = (Page::new("What to measure next"), self.exact.verdict());
        page.verdict(verdict, &sentence, &self.grounds());
        page.warn(self.caution().as_slice());
        self.advice.show(&mut page, self.study.round.problem.dataset().setup(), self.instructions);
        match self.exact.family.fitted {
            None => self.exact.explain(&mut page, &self.study.round),
            Some(fitted) => {
                fitted.explain(&mut page);
                page.section("The exact search");
                page.text(fitted.exact(&self.study.exact));
            }
        }
        page
    }
}
