//! Replaces one text by another in a file's bytes, or explains to the model why it cannot.

use std::collections::HashMap;
use std::ops::Range;

use bstr::ByteSlice;

use super::text::{line_ending, rewrite, shorten, split_bom};

const LISTED_PLACES: usize = 10;
const SHOWN_LINES: usize = 40;
const SHOWN_CHARS: usize = 300;
const TAB_WIDTHS: [usize; 4] = [4, 2, 8, 3];

#[derive(Debug)]
pub struct Replaced {
    pub bytes: Vec<u8>,
    pub count: usize,
    /// The text matched only once tabs, spaces and trailing whitespace were made to agree.
    pub loosely: bool,
}

pub fn replace(file: &[u8], old: &str, new: &str, all: bool) -> Result<Replaced, String> {
    let (bom, body) = split_bom(file);
    let plain = |text: &str| {
        let text = if bom.is_empty() { text } else { text.trim_start_matches('\u{feff}') };
        text.replace("\r\n", "\n")
    };
    let (old, mut new) = (plain(old), plain(new));
    if old.is_empty() {
        return Err("old_text is empty. To create or replace a file, use write_file.".into());
    }
    if old == new {
        return Err("old_text and new_text are the same, so there is nothing to change.".into());
    }
    let view = View::new(body);
    let mut places: Vec<_> = view.text.find_iter(&old).map(|at| at..at + old.len()).collect();
    if let ([only], false) = (&places[..], all) {
        // The search steps over a second match that overlaps the first.
        let from = only.start + 1;
        places.extend(view.text[from..].find(&old).map(|at| from + at..from + at + old.len()));
    }
    if places.len() > 1 && !all {
        return Err(ambiguous(&view.text, &places));
    }
    let loosely = places.is_empty();
    if loosely {
        let (place, indent) =
            loose_match(&view.text, &old).ok_or_else(|| missing(&view.text, &old))?;
        new = new.split_inclusive('\n').map(|line| indent.apply(line)).collect();
        places.push(place);
    }

    let mut bytes = bom.to_vec();
    let mut done = 0;
    let mut line: Option<(usize, &str)> = None;
    for place in &places {
        let (start, end) = (view.original(place.start), view.original(place.end));
        // Many matches on one long line share the search for its end.
        let (line_end, ending) =
            line.filter(|(line_end, _)| start < *line_end).unwrap_or_else(|| {
                let line_end = body[start..].find_byte(b'\n').map_or(body.len(), |at| start + at);
                (line_end, line_ending(body, start))
            });
        line = Some((line_end, ending));
        bytes.extend_from_slice(&body[done..start]);
        bytes.extend(rewrite(&body[start..end], &new, ending));
        done = end;
    }
    bytes.extend_from_slice(&body[done..]);
    Ok(Replaced { bytes, count: places.len(), loosely })
}

/// A file with LF for each CRLF, as the model reads it.
struct View {
    text: Vec<u8>,
    /// The offsets in `text` of the line feeds that lost a carriage return.
    shortened: Vec<usize>,
}

impl View {
    fn new(body: &[u8]) -> Self {
        let shortened = body.find_iter("\r\n").enumerate().map(|(lost, at)| at - lost).collect();
        Self { text: body.replace("\r\n", "\n"), shortened }
    }

    fn original(&self, offset: usize) -> usize {
        offset + self.shortened.partition_point(|at| *at < offset)
    }
}

#[derive(Clone, Copy)]
enum Indent {
    Same,
    ToTabs(usize),
    ToSpaces(usize),
}

impl Indent {
    fn apply(self, line: &str) -> String {
        let code = line.trim_start_matches([' ', '\t']);
        let indent = &line[..line.len() - code.len()];
        let indent = match self {
            Self::Same => indent.to_owned(),
            Self::ToTabs(width) => indent.replace(&" ".repeat(width), "\t"),
            Self::ToSpaces(width) => indent.replace('\t', &" ".repeat(width)),
        };
        indent + code
    }
}

/// The one run of whole lines that equals `old` but for trailing whitespace and one consistent
/// exchange of tabs and spaces in the indentation.
fn loose_match(text: &[u8], old: &str) -> Option<(Range<usize>, Indent)> {
    let lines: Vec<_> = text.lines_with_terminator().collect();
    let trimmed: Vec<_> = lines.iter().map(|line| line.trim_ascii_end()).collect();
    let indents = [Indent::Same]
        .into_iter()
        .chain(TAB_WIDTHS.map(Indent::ToTabs))
        .chain(TAB_WIDTHS.map(Indent::ToSpaces));
    let count = old.lines().count();
    let mut found: Option<(usize, Indent)> = None;
    for indent in indents.filter(|_| !old.trim().is_empty()) {
        let wanted: Vec<_> = old.lines().map(|line| indent.apply(line.trim_ascii_end())).collect();
        let windows = trimmed.windows(count).enumerate();
        for (first, _) in
            windows.filter(|(_, it)| it.iter().zip(&wanted).all(|(a, b)| *a == b.as_bytes()))
        {
            if found.get_or_insert((first, indent)).0 != first {
                return None;
            }
        }
    }
    let (first, indent) = found?;
    let offset = |line: usize| lines[..line].iter().map(|it| it.len()).sum::<usize>();
    let last = first + count - 1;
    let end =
        if old.ends_with('\n') { offset(last + 1) } else { offset(last) + trimmed[last].len() };
    Some((offset(first)..end, indent))
}

fn ambiguous(text: &[u8], places: &[Range<usize>]) -> String {
    let lines: Vec<_> = text.lines().collect();
    let listed: Vec<_> = places
        .iter()
        .take(LISTED_PLACES)
        .map(|place| {
            let line = text[..place.start].find_iter("\n").count();
            excerpt(&lines, line.saturating_sub(1)..line + 2)
        })
        .collect();
    format!(
        "old_text occurs {} times. Add neighbouring lines to single one out, or set replace_all.\n{}",
        places.len(),
        listed.join("\n--\n")
    )
}

fn missing(text: &[u8], old: &str) -> String {
    let lines: Vec<_> = text.lines().collect();
    match nearest(&lines, old) {
        Some(first) => format!(
            "old_text is not in the file. The nearest text is:\n{}",
            excerpt(&lines, first.saturating_sub(1)..first + old.lines().count() + 1)
        ),
        None => "old_text is not in the file, and nothing is like it. Read the file again.".into(),
    }
}

/// The line at which the most of `old` agrees with the file, or else the line most like its first.
fn nearest(lines: &[&[u8]], old: &str) -> Option<usize> {
    let wanted: HashMap<_, _> =
        old.lines().enumerate().map(|(at, line)| (line.trim().as_bytes(), at)).collect();
    let mut votes = HashMap::new();
    for (at, line) in lines.iter().map(|line| line.trim_ascii()).enumerate() {
        // A lone brace says nothing about the place.
        if let Some(offset) = wanted.get(line).filter(|_| line.len() > 3) {
            *votes.entry(at.saturating_sub(*offset)).or_insert(0) += line.len();
        }
    }
    if let Some((first, _)) = votes.into_iter().max_by_key(|(at, it)| (*it, std::cmp::Reverse(*at)))
    {
        return Some(first);
    }
    let (offset, first) = old.lines().map(str::trim).enumerate().find(|(_, it)| it.len() > 3)?;
    let likeness = |line: &[u8]| {
        let line = &line[..line.len().min(SHOWN_CHARS)];
        strsim::sorensen_dice(&line.to_str_lossy(), &shorten(first, SHOWN_CHARS))
    };
    let scores = lines.iter().map(|line| likeness(line)).enumerate().rev();
    let (at, _) = scores.filter(|it| it.1 > 0.4).max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(at.saturating_sub(offset))
}

fn excerpt(lines: &[&[u8]], range: Range<usize>) -> String {
    let shown = lines.iter().enumerate().take(range.end).skip(range.start).take(SHOWN_LINES);
    let shown: Vec<_> = shown
        .map(|(at, line)| format!("{}\t{}", at + 1, shorten(&line.to_str_lossy(), SHOWN_CHARS)))
        .collect();
    shown.join("\n")
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[track_caller]
    fn check(file: &[u8], old: &str, new: &str, expected: &[u8]) -> Replaced {
        let replaced = replace(file, old, new, false).unwrap();
        assert_eq!(replaced.bytes.as_bstr(), expected.as_bstr());
        replaced
    }

    #[test]
    fn line_endings_follow_the_file() {
        check(b"a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", b"a\r\nx\r\nb\r\nc\r\n");
        check(b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc");
        check(b"a\r\nb\r\n", "\nb", "\nB", b"a\r\nB\r\n");
        check(b"a\nb\r\nc\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", b"A\nb\r\nc\nD\n");
        check(b"a\nb\n", "a\r\nb", "a\r\nB", b"a\nB\n");
    }

    #[test]
    fn whitespace_is_forgiven_narrowly_and_disclosed() {
        let file = b"f() {\n\tif (a) { \n\t\tb();\n\t}\n}\n";
        let old = "  if (a) {\n    b();";
        let new = "  if (a) {\n    for (;;)\n      b();";
        assert!(
            check(file, old, new, b"f() {\n\tif (a) {\n\t\tfor (;;)\n\t\t\tb();\n\t}\n}\n").loosely
        );
        assert!(!check(file, "b()", "c()", b"f() {\n\tif (a) { \n\t\tc();\n\t}\n}\n").loosely);

        assert!(replace(file, "  if (a) {\n  b();", "x", false).is_err());
        assert!(replace(file, "if  (a)", "x", false).is_err());
        assert!(replace(b"\tb();\n\t\tb();\n", "    b();", "x", false).is_err());
    }

    #[test]
    fn errors_show_where_to_look() {
        let file = b"const one = 1;\nlet total = price * 2;\n\n\n\nconst one = 1;\n";
        let twice = replace(file, "const one", "x", false).unwrap_err();
        assert!(
            twice.contains("2 times") && twice.contains("1\tconst") && twice.contains("6\tconst")
        );
        let stale = replace(file, "let total = price * 3;", "x", false).unwrap_err();
        assert!(stale.contains("2\tlet total = price * 2;"), "{stale}");
        assert!(replace(b"aaa", "aa", "b", false).unwrap_err().contains("2 times"));
    }

    #[test]
    fn bytes_outside_the_changed_line_never_change() {
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..2000 {
            let count = rng.random_range(3..12);
            let target = rng.random_range(1..count - 1);
            let lines: Vec<Vec<u8>> = (0..count)
                .map(|at: usize| {
                    let odd: &[&[u8]] = &[b"", b"\xFF", b"\xE6\x97\xA5", b"\t", b"\rx"];
                    let odd = if at.abs_diff(target) > 1 {
                        odd.choose(&mut rng).unwrap()
                    } else {
                        odd[0]
                    };
                    let ending = ["\n", "\r\n"].choose(&mut rng).unwrap();
                    [format!("line{at};").as_bytes(), odd, ending.as_bytes()].concat()
                })
                .collect();
            let bom = if rng.random() { super::super::text::BOM } else { b"" };
            let file = [bom, &lines.concat()].concat();
            let old = format!("line{};\nline{target};\nline{};", target - 1, target + 1);
            let name = format!("line{target};");
            let replaced = replace(&file, &old, &old.replace(&name, "new;"), false).unwrap();
            assert_eq!(replaced.bytes.as_bstr(), file.replace(&name, "new;").as_bstr());
        }
    }
}
