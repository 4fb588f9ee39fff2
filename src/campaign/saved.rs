//! How the model's types are serialised inside a result, so that shards can be joined exactly.

use itertools::Itertools;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) mod setup {
    use super::*;
    use crate::model::Setup;

    pub fn serialize<S: Serializer>(setup: &Setup, serializer: S) -> Result<S::Ok, S::Error> {
        [setup.stimuli(), setup.inhibitors(), setup.readouts(), setup.always_on()].serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Setup, D::Error> {
        let [stimuli, inhibitors, readouts, always_on] = <[Vec<String>; 4]>::deserialize(deserializer)?;
        Ok(Setup::new(stimuli, inhibitors, readouts).map_err(D::Error::custom)?.with_always_on(always_on))
    }
}

/// Each clause as its target, and its regulators with whether they activate.
pub(crate) mod catalog {
    use super::*;
    use crate::model::{Catalog, Clause, Regulator, Sign};

    pub fn serialize<S: Serializer>(catalog: &Catalog, serializer: S) -> Result<S::Ok, S::Error> {
        let names = catalog.names();
        let named = |regulator: &Regulator| (names.name(regulator.species), regulator.sign == Sign::Positive);
        let clauses = catalog.iter().map(|(_, clause)| clause);
        serializer.collect_seq(
            clauses
                .map(|clause| (names.name(clause.target), clause.regulators.iter().map(named).collect_vec())),
        )
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Catalog, D::Error> {
        let mut catalog = Catalog::default();
        for (target, regulators) in Vec::<(String, Vec<(String, bool)>)>::deserialize(deserializer)? {
            let target = catalog.add_species(&target);
            let regulators = regulators.iter().map(|(name, activates)| Regulator {
                species: catalog.add_species(name),
                sign: if *activates { Sign::Positive } else { Sign::Negative },
            });
            let regulators = regulators.collect();
            catalog.add(Clause { target, regulators });
        }
        Ok(catalog)
    }
}

/// Each member as the indices of its clauses, and its weight.
pub(crate) mod members {
    use super::*;
    use crate::model::{ClauseId, Member};

    pub fn serialize<S: Serializer>(members: &[Member], serializer: S) -> Result<S::Ok, S::Error> {
        let indices = |member: &Member| member.network.clauses().iter().map(|id| id.index()).collect_vec();
        serializer.collect_seq(members.iter().map(|member| (indices(member), member.weight)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Member>, D::Error> {
        let network = |clauses: Vec<u32>| clauses.into_iter().map(|id| ClauseId::new(id as usize)).collect();
        let members = Vec::<(Vec<u32>, u128)>::deserialize(deserializer)?.into_iter();
        Ok(members.map(|(clauses, weight)| Member { network: network(clauses), weight }).collect())
    }
}
