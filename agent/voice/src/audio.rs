//! Sound from the microphone or from a file, in one channel at Whisper's rate.

use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, Sample, SampleFormat, SizedSample, Stream};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};

use crate::Problem;

pub const RATE: usize = 16_000;
const CHUNK: usize = 512;

pub struct Audio {
    source: Source,
    resampler: Fft<f32>,
    /// What is too little to resample yet.
    rest: Vec<f32>,
}

enum Source {
    Microphone {
        heard: Receiver<Result<Vec<f32>, cpal::Error>>,
        _stream: Stream,
    },
    /// Silence follows its end.
    File {
        samples: std::vec::IntoIter<f32>,
        rate: u32,
        began: Instant,
        given: usize,
    },
}

pub fn open(file: Option<&Path>) -> Result<Audio, Problem> {
    let (source, rate) = match file {
        Some(path) => {
            read(path).map_err(|it| ("microphone", format!("{}: {it}", path.display())))?
        }
        None => record().map_err(explain)?,
    };
    let resampler = Fft::new(rate as usize, RATE, CHUNK, 1, FixedSync::Input).map_err(fault)?;
    Ok(Audio { source, resampler, rest: Vec::new() })
}

impl Audio {
    /// All that has come since the last call.
    pub fn take(&mut self) -> Result<Vec<f32>, Problem> {
        match &mut self.source {
            Source::Microphone { heard, .. } => {
                for samples in heard.try_iter() {
                    self.rest.extend(samples.map_err(explain)?);
                }
            }
            Source::File { samples, rate, began, given } => {
                let due = (began.elapsed().as_secs_f64() * f64::from(*rate)) as usize;
                self.rest.extend(samples.chain(std::iter::repeat(0.0)).take(due - *given));
                *given = due;
            }
        }
        let mut resampled = Vec::new();
        for chunk in self.rest.chunks_exact(CHUNK) {
            let chunk = InterleavedSlice::new(chunk, 1, CHUNK).map_err(fault)?;
            resampled.extend(self.resampler.process(&chunk, None).map_err(fault)?.take_data());
        }
        self.rest.drain(..self.rest.len() / CHUNK * CHUNK);
        Ok(resampled)
    }
}

fn read(path: &Path) -> hound::Result<(Source, u32)> {
    let mut reader = hound::WavReader::open(path)?;
    let (spec, samples) = (reader.spec(), reader.samples::<i16>().collect::<Result<Vec<_>, _>>()?);
    let (samples, rate) = (mono(&samples, spec.channels).into_iter(), spec.sample_rate);
    Ok((Source::File { samples, rate, began: Instant::now(), given: 0 }, rate))
}

fn record() -> Result<(Source, u32), cpal::Error> {
    let device =
        cpal::default_host().default_input_device().ok_or(ErrorKind::DeviceNotAvailable)?;
    let config = device.default_input_config()?;
    let source = match config.sample_format() {
        SampleFormat::I16 => stream::<i16>(&device, config.config()),
        SampleFormat::I32 => stream::<i32>(&device, config.config()),
        _ => stream::<f32>(&device, config.config()),
    };
    Ok((source?, config.sample_rate()))
}

fn stream<T: SizedSample>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
) -> Result<Source, cpal::Error>
where
    f32: FromSample<T>,
{
    let ((sound, heard), channels) = (channel(), config.channels);
    let failure = sound.clone();
    let on_error = move |error: cpal::Error| {
        if !matches!(
            error.kind(),
            ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied
        ) {
            failure.send(Err(error)).ok();
        }
    };
    let on_sound = move |samples: &[T], _: &_| drop(sound.send(Ok(mono(samples, channels))));
    let stream = device.build_input_stream(config, on_sound, on_error, None)?;
    stream.play()?;
    Ok(Source::Microphone { heard, _stream: stream })
}

fn mono<T: Sample>(samples: &[T], channels: u16) -> Vec<f32>
where
    f32: FromSample<T>,
{
    let mix = |frame: &[T]| {
        frame.iter().map(|it| it.to_sample::<f32>()).sum::<f32>() / f32::from(channels)
    };
    samples.chunks(channels.into()).map(mix).collect()
}

fn explain(error: cpal::Error) -> Problem {
    (
        if error.kind() == ErrorKind::PermissionDenied { "permission" } else { "microphone" },
        error.to_string(),
    )
}

fn fault(error: impl ToString) -> Problem {
    ("microphone", error.to_string())
}
