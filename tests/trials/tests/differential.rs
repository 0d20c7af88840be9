//! The quick run of the differential test.

use tenon_trials::differential;

fn agrees(project: &str, version: &str, edits: usize) {
    let tally = differential::run(project, version, 1, edits);
    assert!(tally.disagreements.is_empty(), "{}", tally.disagreements.join("\n"));
    assert!(tally.eventful > edits / 3, "{tally:?}");
}

#[test]
fn the_native_compiler_agrees() {
    agrees("tangle", "7", 200);
    agrees("rxjs", "7", 30);
}

#[test]
fn tsserver_agrees() {
    agrees("tangle", "5", 50);
    agrees("rxjs", "6", 10);
}
