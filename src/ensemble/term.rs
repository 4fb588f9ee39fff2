//! Graded effects beyond those of single cues: each adds a constant to a readout in the rows where
//! a few things hold together. "EGF with the MEK inhibitor", "on, and late" and a stray well are all terms.

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use crate::bits::has;
use crate::model::{Cue, Sign};
use crate::simulate::restrict;

/// One thing that can hold in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Factor {
    /// The cue is present.
    With(Cue),
    /// The cue is absent.
    Without(Cue),
    /// The network has the readout on.
    On,
    /// The network has the readout off.
    Off,
    /// The time is at these positions or between them.
    During(u32, u32),
    /// It is this row of the data: an outlier, which says nothing about any other experiment.
    #[serde(skip)]
    Row(u32),
}

/// Fills `rows` with those in which all `factors` hold, for a readout that is on in `signal`.
pub(crate) fn rows_of<'a>(
    factors: impl IntoIterator<Item = &'a Factor>,
    layout: &Layout,
    signal: &[u64],
    rows: &mut [u64],
) {
    rows.copy_from_slice(layout.batch.all());
    for &factor in factors {
        match factor {
            Factor::With(cue) => restrict(rows, layout.batch.row(cue), Sign::Positive),
            Factor::Without(cue) => restrict(rows, layout.batch.row(cue), Sign::Negative),
            Factor::On => restrict(rows, signal, Sign::Positive),
            Factor::Off => restrict(rows, signal, Sign::Negative),
            Factor::During(first, last) => {
                let during = layout.during(first as usize, last as usize);
                rows.iter_mut().zip(during).for_each(|(word, during)| *word &= during);
            }
            Factor::Row(row) => {
                let holds = has(rows, row as usize);
                rows.fill(0);
                rows[row as usize / 64] = u64::from(holds) << (row % 64);
            }
        }
    }
}
