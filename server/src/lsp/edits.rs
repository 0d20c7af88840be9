//! Finds the LSP edits between two texts. Columns count UTF-16 units.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};
use tower_lsp_server::ls_types::{Position, Range, TextEdit};

/// An editor gives a buffer one kind of line ending, so a stray carriage return ends no line.
fn terminator(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// Edits that turn `old` into `new` and leave equal lines alone, so that cursors and marks stay.
pub fn between(old: &str, new: &str) -> Vec<TextEdit> {
    let ending = terminator(old);
    let [old, new] = [old, new].map(|text| text.split_inclusive(ending).collect::<Vec<_>>());
    let start_of = |line: usize| match old.last() {
        Some(last) if line == old.len() && !last.ends_with(ending) => {
            Position::new(line as u32 - 1, last.encode_utf16().count() as u32)
        }
        _ => Position::new(line as u32, 0),
    };
    let deadline = Some(Instant::now() + Duration::from_millis(500));
    let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let edits = ops.iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| TextEdit {
        range: Range::new(start_of(op.old_range().start), start_of(op.old_range().end)),
        new_text: new[op.new_range()].concat(),
    });
    edits.collect()
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use tenon_diagnostics::TextChange;

    use super::*;

    #[test]
    fn the_edits_between_two_texts_turn_one_into_the_other() {
        let mut rng = StdRng::seed_from_u64(2);
        for _ in 0..3000 {
            let ending = *["\n", "\r\n"].choose(&mut rng).unwrap();
            let [old, new]: [String; 2] = [(); 2].map(|()| {
                let pieces = ["a", "é", "😀", ending, ending];
                (0..rng.random_range(0..12)).map(|_| *pieces.choose(&mut rng).unwrap()).collect()
            });
            let mut text = old.as_str().into();
            for edit in between(&old, &new).into_iter().rev() {
                let change = serde_json::json!({ "range": edit.range, "text": edit.new_text });
                text = serde_json::from_value::<TextChange>(change).unwrap().apply(&text);
            }
            assert_eq!(*text, new, "from {old:?}");
        }
    }
}
