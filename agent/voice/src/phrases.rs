//! Cuts sound into phrases at its pauses. The open phrase is heard again as it grows, and a closed
//! one never again, so that the work left at the end is one phrase however long the user spoke.

use std::collections::VecDeque;

use crate::Problem;
use crate::audio::RATE;

/// Lengths are in frames of 20 ms.
const FRAME: usize = RATE / 50;
const PAUSE: usize = 40;
/// The silence that is kept around speech.
const MARGIN: usize = 12;
/// Less speech than this is a click.
const SHORTEST: usize = 8;
const LONGEST: usize = 1000;
/// How much new sound is worth another tentative pass.
const STRIDE: usize = 25;
/// How far back the room's noise is judged from.
const MEMORY: usize = 500;
const QUIETEST_SPEECH: f32 = 0.004;

#[derive(Default)]
pub struct Phrases {
    pub settled: String,
    pub tentative: String,
    samples: Vec<f32>,
    /// The loudness of each whole frame of `samples`.
    levels: Vec<f32>,
    recent: VecDeque<f32>,
    /// How many frames `tentative` covers.
    covered: usize,
}

impl Phrases {
    pub fn add(&mut self, samples: &[f32]) {
        self.samples.extend(samples);
        for frame in self.samples[self.levels.len() * FRAME..].chunks_exact(FRAME) {
            let level = (frame.iter().map(|it| it * it).sum::<f32>() / FRAME as f32).sqrt();
            self.levels.push(level);
            self.recent.push_back(level);
        }
        self.recent.drain(..self.recent.len().saturating_sub(MEMORY));
    }

    /// `hear` is told whether its text is final, and may give up on one that is not.
    pub fn advance(
        &mut self,
        is_last: bool,
        mut hear: impl FnMut(&[f32], bool) -> Result<Option<String>, Problem>,
    ) -> Result<(), Problem> {
        loop {
            let (speech, length) = (self.speech(), self.levels.len());
            let (Some(first), Some(last)) =
                (speech.first(), speech.get(SHORTEST..).and_then(<[_]>::last))
            else {
                self.tentative.clear();
                self.forget(length.saturating_sub(2 * PAUSE));
                return Ok(());
            };
            let (start, end) = (first.saturating_sub(MARGIN), length.min(last + MARGIN));
            let cut = match end - start > LONGEST {
                true => self.quietest(start + LONGEST / 2..start + LONGEST),
                false if is_last || length - last >= PAUSE => end,
                false => {
                    let is_due = end >= self.covered + STRIDE;
                    if is_due
                        && let Some(text) = hear(&self.samples[start * FRAME..end * FRAME], false)?
                    {
                        (self.tentative, self.covered) = (text, end);
                    }
                    return Ok(());
                }
            };
            let text = hear(&self.samples[start * FRAME..cut * FRAME], true)?.unwrap_or_default();
            self.settled = format!("{} {text}", self.settled).trim().into();
            self.forget(cut);
        }
    }

    /// The frames that stand out from the room's noise.
    fn speech(&self) -> Vec<usize> {
        let mut recent = Vec::from_iter(self.recent.iter().copied());
        recent.sort_by(f32::total_cmp);
        let threshold =
            recent.get(recent.len() / 20).map_or(0.0, |noise| 3.0 * noise).max(QUIETEST_SPEECH);
        (0..self.levels.len()).filter(|&at| self.levels[at] > threshold).collect()
    }

    fn quietest(&self, frames: std::ops::Range<usize>) -> usize {
        let around = |at: &usize| self.levels[at - 4..*at].iter().sum::<f32>();
        frames.min_by(|a, b| around(a).total_cmp(&around(b))).map_or(0, |at| at - 2)
    }

    fn forget(&mut self, frames: usize) {
        self.levels.drain(..frames);
        self.samples.drain(..frames * FRAME);
        self.covered = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_loud_sample_is_settled_once_however_the_sound_arrives() {
        let mut seed = 7_usize;
        let mut below = |limit: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) % limit
        };
        for _ in 0..20 {
            let mut sound = vec![0.001; 30 * FRAME];
            for _ in 0..60 {
                sound.extend(vec![0.5; (10 + below(40)) * FRAME]);
                let longest = if below(30) == 0 { 200 } else { 20 };
                sound.extend(vec![0.001; (8 + below(longest)) * FRAME]);
            }
            let loud = |samples: &[f32]| samples.iter().filter(|it| **it > 0.1).count();
            let (mut phrases, mut settled) = (Phrases::default(), 0);
            for chunk in sound.chunks(1 + below(3 * RATE)).chain([&[][..]]) {
                phrases.add(chunk);
                let hear = |samples: &[f32], is_final| {
                    assert!(samples.len() <= LONGEST * FRAME);
                    settled += if is_final { loud(samples) } else { 0 };
                    Ok(None)
                };
                assert!(phrases.advance(chunk.is_empty(), hear).is_ok());
            }
            assert_eq!(settled, loud(&sound));
        }
    }
}
