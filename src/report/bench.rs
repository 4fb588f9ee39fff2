//! What is taken to the bench: the list of experiments with their controls, and the map of a plate.

use maud::html;

use super::Page;
use super::page::table_rows;

impl Page {
    /// Adds the one list of what to do. Its columns are a label, two of treatments, any short ones, and sentences.
    pub fn experiments(
        &mut self,
        header: &[&str],
        experiments: Vec<Vec<String>>,
        controls: Vec<Vec<String>>,
    ) {
        self.push(html! {
            table.stacked.bench {
                thead { tr { @for heading in header { th { (heading) } } } }
                tbody { (table_rows(header, experiments)) }
                tbody.controls { (table_rows(header, controls)) }
            }
        });
    }

    /// Adds a plate, with the label of each well by row and column. That of an experiment is a number.
    pub fn plate(&mut self, wells: &[Vec<String>]) {
        // A phone has room for the twelve columns of a 96-well plate, so a wider one is shown in halves.
        let columns = wells.first().map_or(0, Vec::len);
        for shown in (0..columns).step_by(12).map(|first| first..columns.min(first + 12)) {
            self.push(html! { table.plate {
                tr { th {} @for column in shown.clone() { th { (column + 1) } } }
                @for (row, letter) in wells.iter().zip('A'..) { tr {
                    th { (letter) }
                    @for label in &row[shown.clone()] {
                        td.experiment[label.starts_with(char::is_numeric)].control[label.starts_with(char::is_alphabetic)] { (label) }
                    }
                } }
            } });
        }
    }
}
