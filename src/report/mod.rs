//! Figures as SVG, and pages that hold them.
//!
//! There are three kinds of figure: a [`Graph`] of species, a grid of shaded cells, and a chart with
//! axes. [`figures`] fills them from results, and [`saved`] from the files of results. None needs a
//! font or a program to be installed. A figure that has no room for everything shows what matters
//! most, and says so in the picture itself.
//!
//! ```
//! use boolsieve::model::{Prior, Setup, Sign};
//! use boolsieve::report::{Graph, Page};
//!
//! let mut prior = Prior::default();
//! prior.add_edge("EGF", Sign::Positive, "ERK");
//! let figure = Graph::of_prior(&prior, &Setup::default(), None).draw(&Default::default())?;
//! let mut page = Page::new("A pathway");
//! page.figure(&figure, "EGF activates ERK.");
//! assert!(page.to_string().contains(">ERK</text>"));
//! # Ok::<(), boolsieve::report::TooLarge>(())
//! ```

mod bench;
mod canvas;
mod chart;
mod cohorts;
pub mod figures;
mod graph;
mod grid;
mod inference;
mod outcomes;
mod page;
mod panels;
mod responses;
pub mod saved;

pub use canvas::Figure;
pub use cohorts::cohort_edges;
pub use graph::{Graph, TooLarge};
pub use inference::inference;
pub use page::Page;
pub use responses::Responses;
