//! A file's text with its comments located, for hashing code without them.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use swc_common::{BytePos, Span};

/// swc keeps position 0 for nodes that have no place.
pub(super) const FIRST: BytePos = BytePos(1);

pub(super) fn range(span: Span) -> Range<usize> {
    span.lo.0.saturating_sub(FIRST.0) as usize..span.hi.0.saturating_sub(FIRST.0) as usize
}

pub(super) struct Source<'a> {
    pub text: &'a str,
    /// Sorted.
    pub comments: Vec<Range<usize>>,
}

impl Source<'_> {
    fn comments_from(&self, offset: usize) -> &[Range<usize>] {
        &self.comments[self.comments.partition_point(|comment| comment.start < offset)..]
    }

    fn skip_space(&self, offset: usize) -> usize {
        self.text.len()
            - self.text[offset..]
                .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
                .len()
    }

    /// The first offset from here on that is neither space nor comment.
    pub fn code_from(&self, offset: usize) -> usize {
        let mut at = self.skip_space(offset);
        for comment in self.comments_from(offset) {
            if comment.start != at {
                break;
            }
            at = self.skip_space(comment.end);
        }
        at
    }

    /// Hashes a span without `cuts` (sorted; they may nest) and without comments that start a
    /// line. Other comments stay, as the line break in one can end a statement.
    pub fn hash_code<'c>(
        &self,
        span: &Range<usize>,
        cuts: impl Iterator<Item = &'c Range<usize>>,
    ) -> u64 {
        let mut hasher = DefaultHasher::new();
        let mut at = self.code_from(span.start);
        for cut in cuts {
            if cut.start >= at {
                self.write(at..cut.start, &mut hasher);
                hasher.write_u8(0xff);
                at = cut.end;
            }
        }
        self.write(at..span.end, &mut hasher);
        hasher.finish()
    }

    fn write(&self, span: Range<usize>, hasher: &mut DefaultHasher) {
        let mut at = span.start;
        for comment in self.comments_from(at).iter().take_while(|comment| comment.end <= span.end) {
            if self.text[..comment.start].trim_end_matches([' ', '\t']).ends_with('\n') {
                hasher.write(&self.text.as_bytes()[at.min(comment.start)..comment.start]);
                at = self.skip_space(comment.end);
            }
        }
        hasher.write(&self.text.as_bytes()[at.min(span.end)..span.end]);
    }
}
