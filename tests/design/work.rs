//! A limit on work ends a design that is out of reach, with the same answer on any threads.

use boolsieve::Context;
use boolsieve::design::{Objective, Options, Responses};
use itertools::Itertools;
use rand::RngExt;

use crate::random::seeded;

#[test]
fn a_limit_on_work_gives_the_best_design_found() {
    let random = &mut seeded(0);
    // Unrelated responses leave the bounds nothing to hold on to.
    let levels = (0..300).map(|_| (0..60).map(|_| random.random_range(0..2_u8)).collect_vec()).collect_vec();
    for (objective, max_experiments) in [(Objective::Differences, 10), (Objective::Pairs, 5)] {
        let options = Options { objective, max_experiments, ..Options::default() };
        let [one, other] = [Context::default(), Context::default().single_threaded()].map(|context| {
            let mut responses = Responses::new(&[1; 60], 1, &options).unwrap();
            for (candidate, levels) in levels.iter().enumerate() {
                responses.add(candidate, [0, 0], |behavior, _| Some(levels[behavior]));
            }
            let designs = responses.design(&context.with_work_limit(30_000_000));
            assert!(!designs.is_proved());
            designs.value().first().unwrap().candidates().copied().collect_vec()
        });
        assert_eq!(one, other);
    }
}
