//! Putting regulators before their targets.

/// The species that some roots depend on.
pub(super) struct Ordering {
    /// Regulators come before their targets, as far as cycles allow.
    pub species: Vec<usize>,
    /// The first cycle met, in the direction of regulation.
    pub cycle: Option<Vec<usize>>,
}

/// Orders `roots` and all that is upstream of them, among the species `0..count`.
pub(super) fn upstream_first<I: Iterator<Item = usize>>(
    count: usize,
    roots: impl Iterator<Item = usize>,
    regulators: impl Fn(usize) -> I,
) -> Ordering {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        OnPath,
        Placed,
    }
    let mut marks = vec![Mark::New; count];
    let mut ordering = Ordering { species: Vec::with_capacity(count), cycle: None };
    // Depth first, with a stack of our own so that a long chain cannot overflow the thread's.
    let mut path = Vec::new();
    for root in roots {
        if marks[root] == Mark::New {
            path.push((root, regulators(root)));
        }
        while let Some((species, pending)) = path.last_mut() {
            marks[*species] = Mark::OnPath;
            match pending.next() {
                Some(next) if marks[next] == Mark::New => path.push((next, regulators(next))),
                Some(next) if marks[next] == Mark::OnPath && ordering.cycle.is_none() => {
                    let back = path.iter().rev().map(|step| step.0).take_while(|&step| step != next);
                    ordering.cycle = Some(back.chain([next]).collect());
                }
                Some(_) => {}
                None => {
                    marks[*species] = Mark::Placed;
                    ordering.species.push(*species);
                    path.pop();
                }
            }
        }
    }
    ordering
}
