//! Makes the tests' Whisper model: OpenAI's Tiny weights, rewritten in ggml's format.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

use crate::tools;

const WEIGHTS_SHA256: &str = "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395";
const MAGIC: usize = 0x6767_6d6c;
/// The header's numbers, by their names in `config.json`.
const SIZES: &str = "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers \
    max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins";

pub fn prepare(sh: &Shell) -> Result<()> {
    tools::unless_current(sh, "whisper", WEIGHTS_SHA256, || {
        let fetch = |name: &str| -> Result<Vec<u8>> {
            let url = format!("https://huggingface.co/openai/whisper-tiny/resolve/main/{name}");
            Ok(cmd!(sh, "curl -fsSL --retry 3 {url}").output()?.stdout)
        };
        let json = |name| -> Result<Value> { Ok(serde_json::from_slice(&fetch(name)?)?) };
        let (mut out, config, weights) =
            (Vec::new(), json("config.json")?, fetch("model.safetensors")?);
        ensure!(
            format!("{:x}", Sha256::digest(&weights)) == WEIGHTS_SHA256,
            "the weights have changed"
        );
        let sizes = SIZES.split(' ').map(|it| config[it].as_u64().unwrap_or(0) as usize);
        numbers(&mut out, [MAGIC].into_iter().chain(sizes).chain([1]));
        let filters: Vec<Vec<f32>> =
            serde_json::from_value(json("preprocessor_config.json")?["mel_filters"].take())?;
        numbers(&mut out, [filters.len(), filters[0].len()]);
        out.extend(filters.concat().into_iter().flat_map(f32::to_le_bytes));
        vocabulary(&mut out, &json("vocab.json")?)?;
        for (name, tensor) in safetensors::SafeTensors::deserialize(&weights)?.tensors() {
            write_tensor(&mut out, &name, tensor.shape().to_vec(), tensor.data())?;
        }
        Ok(sh.write_file(tools::dir().join("ggml-tiny.bin"), out)?)
    })
}

fn numbers(out: &mut Vec<u8>, numbers: impl IntoIterator<Item = usize>) {
    out.extend(numbers.into_iter().flat_map(|it| (it as u32).to_le_bytes()));
}

/// A token spells each unprintable byte as a character from 256 on, in the bytes' order.
fn vocabulary(out: &mut Vec<u8>, tokens: &Value) -> Result<()> {
    let unprintable = Vec::from_iter((0..=32).chain(127..=160).chain([173_u8]));
    let mut tokens = Vec::from_iter(tokens.as_object().context("no vocabulary")?);
    tokens.sort_by_key(|it| it.1.as_u64());
    numbers(out, [tokens.len()]);
    for (token, _) in tokens {
        numbers(out, [token.chars().count()]);
        out.extend(
            token
                .chars()
                .map(|it| u8::try_from(it).unwrap_or_else(|_| unprintable[it as usize - 256])),
        );
    }
    Ok(())
}

fn write_tensor(out: &mut Vec<u8>, name: &str, mut shape: Vec<usize>, floats: &[u8]) -> Result<()> {
    let Some(name) = name.strip_prefix("model.") else { return Ok(()) };
    let words = name.split('.').map(|word| match word {
        "layers" => "blocks",
        "layer_norm" if name.starts_with("encoder") => "ln_post",
        "layer_norm" => "ln",
        "self_attn" => "attn",
        "self_attn_layer_norm" => "attn_ln",
        "encoder_attn" => "cross_attn",
        "encoder_attn_layer_norm" => "cross_attn_ln",
        "final_layer_norm" => "mlp_ln",
        "fc1" => "mlp.0",
        "fc2" => "mlp.2",
        "q_proj" => "query",
        "k_proj" => "key",
        "v_proj" => "value",
        "out_proj" => "out",
        "embed_tokens" => "token_embedding",
        word => word,
    });
    let name =
        Vec::from_iter(words).join(".").replace("embed_positions.weight", "positional_embedding");
    let is_half = shape.len() > 1 && name.ends_with("weight");
    shape.extend((name.contains("conv") && shape.len() == 1).then_some(1));
    numbers(
        out,
        [shape.len(), name.len(), is_half.into()].into_iter().chain(shape.into_iter().rev()),
    );
    out.write_all(name.as_bytes())?;
    match is_half {
        true => out.extend(
            floats
                .as_chunks()
                .0
                .iter()
                .flat_map(|it| half::f16::from_f32(f32::from_le_bytes(*it)).to_le_bytes()),
        ),
        false => out.extend(floats),
    }
    Ok(())
}
