//! Dividing a job among processes that do not talk to each other.

/// One of several equal parts of a job, for separate processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    index: usize,
    count: usize,
}

impl Share {
    /// The whole job.
    pub const ALL: Self = Self { index: 0, count: 1 };

    /// The part numbered `index`, from 0, of `count`; if there is such a part.
    pub fn new(index: usize, count: usize) -> Option<Self> {
        (index < count).then_some(Self { index, count })
    }

    /// Those of `items` that fall to this part. They are dealt out in turn.
    pub(crate) fn of<I: IntoIterator>(self, items: I) -> impl Iterator<Item = I::Item> {
        items.into_iter().skip(self.index).step_by(self.count)
    }

    pub(crate) fn is_first(self) -> bool {
        self.index == 0
    }
}
