//! Rows that are no samples as they stand, and samples that are not at the chosen time.

use itertools::Itertools;

use crate::assert_refused;
use crate::measurements::{read, rows};

#[test]
fn summaries_and_blank_wells_are_left_out_with_a_warning() {
    let samples = "ID:sample,TR:EGF,DA:ALL,DV:ERK\na,0,30,0.1\nb,1,30,0.9\n";
    for extra in [
        "Mean,,30,0.5",
        "Average (n=2),,,0.5",
        "Grand Total,,30,1",
        "SD,1,30,0.2",
        "Total,1,60,1",
        "Mean,0.5,30,0.5",
        "mean,1,30,0.9",
        "Blank 2,0,30,0",
    ] {
        let reading = read(&format!("{samples}{extra}")).unwrap();
        assert!(reading.warnings[0].contains("line 4"), "{extra}");
        assert_eq!(rows(Ok(reading)), [": ERK=0.1", "+EGF: ERK=0.9"], "{extra}");
    }
    let long = "well,stimulus,time,readout,value\nA1,EGF,30,ERK,0.9\nA2,blank,30,ERK,0\n,Mean,30,ERK,0.45\nSEM,EGF,30,ERK,0.1";
    assert_eq!(rows(read(long)), ["+EGF: ERK=0.9"]);
}

#[test]
fn means_count_where_they_are_all_that_there_is() {
    let header = "ID:statistic,TR:EGF,DA:ALL,DV:ERK\n";
    for body in [
        "mean,0,30,0.1\nSD,0,30,0.02\nmean,1,30,0.9\nSD,1,30,0.03",
        "blank subtracted,0,30,0.1\nmean of 3,1,30,0.9",
    ] {
        assert_eq!(rows(read(&format!("{header}{body}"))), [": ERK=0.1", "+EGF: ERK=0.9"]);
    }
}

#[test]
fn a_treatment_typed_once_for_a_block_is_refused() {
    let long = |rows: &str| {
        let rows = rows
            .split('|')
            .zip(["ERK", "AKT"].iter().cycle())
            .map(|(row, readout)| format!("{row},30,{readout},1\n"));
        read(&format!("stimulus,inhibitor,time,readout,value\n{}", rows.format("")))
    };
    assert_refused(long("none,none|,|EGF,none|,"), &["line 5, column 1", "the one above"]);
    assert_refused(long("EGF,|,|NRG,MEK|,"), &["line 3"]);
    assert_refused(long("none,none|,none|EGF,MEK|,MEK"), &["line 5, column 1"]);
    assert_eq!(rows(long("EGF,|EGF,|,|,")), ["+EGF: ERK=1 AKT=1", ": ERK=1 AKT=1"]);

    let wide = |rows: &str| {
        read(&format!(
            "TR:EGF,TR:MEKi,DA:ALL,DV:ERK\n{}",
            rows.split('|').map(|row| format!("{row},30,1\n")).join("")
        ))
    };
    assert_refused(wide("1,0|,|1,1"), &["line 3"]);
    assert_refused(wide("0,0|,1|1,0|,1"), &["line 5, column 1"]);
    for empty_is_absent in ["1,|1,1|,|,1", ",|1,0|1,1", "1,0|,1|0,1|1,"] {
        assert!(wide(empty_is_absent).is_ok(), "{empty_is_absent}");
    }
}

#[test]
fn what_has_no_value_at_the_chosen_time_is_named() {
    let reading =
        read("TR:EGF,TR:MEKi,DA:ALL,DV:ERK,DV:pAKT\n0,1,0,0,0\n0,0,30,0,\n1,0,30,1,\n1,0,25,1,1\n1,1,25,0,1")
            .unwrap();
    let warnings = reading.left_out_at(30.0);
    assert!(warnings[0].ends_with(": EGF + MEKi") && warnings[1].ends_with(": pAKT"), "{warnings:?}");
    assert_eq!(
        reading.left_out_at(25.0).iter().map(|warning| warning.ends_with(": no treatment")).collect_vec(),
        [true]
    );
}

#[test]
fn time_0_is_fitted_only_in_a_file_of_steady_states() {
    let steady = "TR:EGF,DA:ALL,DV:ERK\n0,0,0\n1,0,1\n";
    assert_eq!(rows(read(steady)), [": ERK=0", "+EGF: ERK=1"]);
    assert_refused(read(&format!("{steady}1,30,")).unwrap().at(None), &["after time 0"]);
}
