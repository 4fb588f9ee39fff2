//! The names of clauses, such as `d<-a+!c`.
//!
//! Species have names like `Ca2+` and `Na+K`. A `+` at the end of a name needs no care, since the
//! last of a run of them is the AND. Wherever else a name could be taken for syntax, a backslash
//! goes before the character: `pump<-Ca2++Na\+K`.

use crate::formats::Error;
use crate::formats::table::check_name;
use crate::model::{Catalog, Clause, ClauseId, Regulator, Sign};

/// The heading of a clause's column: [`Catalog::name`], with backslashes where a name needs them.
pub fn clause_name(catalog: &Catalog, id: ClauseId) -> String {
    let Clause { target, regulators } = &catalog[id];
    let mut text = catalog.names().name(*target).replace('\\', r"\\").replace("<-", r"\<-") + "<-";
    for (index, regulator) in regulators.iter().enumerate() {
        if index > 0 {
            text.push('+');
        }
        if regulator.sign == Sign::Negative {
            text.push('!');
        }
        let name = catalog.names().name(regulator.species);
        let charge = name.trim_end_matches('+').len().max(1);
        for (at, character) in name.char_indices() {
            if character == '\\' || character == '+' && at < charge || character == '!' && at == 0 {
                text.push('\\');
            }
            text.push(character);
        }
    }
    text
}

/// The clause called `text`. Its species are added to `catalog`, but the clause is not.
pub fn parse_clause(text: &str, catalog: &mut Catalog) -> Result<Clause, Error> {
    let malformed = || {
        Error::new(format_args!("`{text}` is not a clause"))
            .remedy("write a target, `<-`, and regulators joined by `+`, as in `d<-a+!c`")
    };
    let mut species = |name: &str| {
        check_name(name)?;
        if name.trim().is_empty() { Err(malformed()) } else { Ok(catalog.add_species(name.trim())) }
    };
    let (mut target, mut regulators) = (None, Vec::new());
    let (mut name, mut sign) = (String::new(), Sign::Positive);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('\\', Some('\\' | '+' | '!' | '<')) => name.extend(characters.next()),
            ('<', Some('-')) if target.is_none() => {
                characters.next();
                target = Some(species(&std::mem::take(&mut name))?);
            }
            ('+', Some(&next)) if target.is_some() && next != '+' => {
                regulators.push(Regulator { species: species(&std::mem::take(&mut name))?, sign });
                sign = Sign::Positive;
            }
            ('!', _) if target.is_some() && name.is_empty() && sign == Sign::Positive => {
                sign = Sign::Negative
            }
            (' ', _) if name.is_empty() => {}
            _ => name.push(character),
        }
    }
    let target = target.ok_or_else(malformed)?;
    regulators.push(Regulator { species: species(&name)?, sign });
    Ok(Clause { target, regulators })
}
