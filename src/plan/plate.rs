//! Plates, and which well each sample gets.

use std::fmt;

use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::Serialize;

use super::{Purpose, Row};
use crate::design::{Cost, Lab};
use crate::random::stream;

/// A microplate, by its number of wells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "usize")]
pub enum Plate {
    /// 4 rows of 6.
    Wells24,
    /// 6 rows of 8.
    Wells48,
    /// 8 rows of 12.
    Wells96,
    /// 16 rows of 24.
    Wells384,
}

/// A place on a plate. It is displayed as `B07`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Well {
    /// From 0, which is `A`.
    pub row: usize,
    /// From 0, which is `01`.
    pub column: usize,
}

impl Well {
    /// The letter of its row.
    pub fn letter(self) -> char {
        ('A'..).nth(self.row).unwrap_or('?')
    }
}

impl fmt::Display for Well {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:02}", self.letter(), self.column + 1)
    }
}

impl From<Plate> for usize {
    fn from(plate: Plate) -> Self {
        plate.wells()
    }
}

impl Plate {
    /// How many rows it has.
    pub fn rows(self) -> usize {
        [4, 6, 8, 16][self as usize]
    }

    /// How many columns it has.
    pub fn columns(self) -> usize {
        [6, 8, 12, 24][self as usize]
    }

    /// How many wells it has.
    pub fn wells(self) -> usize {
        self.rows() * self.columns()
    }

    /// The fewest wells that each condition gets.
    pub fn replicates(self) -> usize {
        [2, 2, 3, 3][self as usize]
    }

    /// A row for each well: the `conditions` in order, over and over, until the plate is full or the
    /// budget spent. The wells are random, so that an edge effect or a drift favours no condition.
    pub(super) fn fill(self, conditions: &[Row], lab: &Lab, budget: Option<Cost>, seed: u64) -> Vec<Row> {
        let mut wells = (0..self.rows())
            .cartesian_product(0..self.columns())
            .map(|(row, column)| Well { row, column })
            .collect_vec();
        wells.shuffle(&mut stream(seed, [self.wells()]));
        let mut spent = 0;
        let paid = conditions.iter().cycle().take_while(|row| {
            spent += lab.cost_with_readouts(&row.perturbation);
            budget.is_none_or(|budget| budget.covers(spent))
        });
        let rows = paid.zip(wells).enumerate().map(|(index, (row, well))| {
            let is_replicate = row.purpose == Purpose::Proposed && index >= conditions.len();
            Row {
                purpose: if is_replicate { Purpose::Replicate } else { row.purpose },
                well: Some(well),
                ..row.clone()
            }
        });
        rows.collect()
    }
}
