//! `tenon devices`: one scan of the local network.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use tenon_agent::settings::Overrides;
use tenon_agent::{DeviceRow, Home};

use super::terminal::{BOLD, CYAN, DIM, paint, plain};

#[derive(clap::Args)]
pub struct Args {
    /// More hosts to probe, as HOST or HOST:PORT
    addresses: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn main(args: Args, home: Home) -> Result<ExitCode> {
    let (agent, _) = super::agent(home, Overrides::default())?;
    let list = agent.unlisted(".".as_ref())?.scan_devices(&args.addresses, |_| {}).await?;
    let mut out = anstream::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&list)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    for DeviceRow { device, badges, .. } in &list.devices {
        let about = format!("{:?} {} {}", device.kind, device.address, device.version);
        writeln!(
            out,
            "{}  {}  {}",
            paint(BOLD, &device.name),
            paint(DIM, &about),
            paint(CYAN, &badges.join(", "))
        )?;
    }
    list.problems.iter().for_each(|it| eprintln!("{}.", plain(it)));
    if list.devices.is_empty() {
        eprintln!("No device answered. If the network drops broadcasts, name a device's address.");
    }
    Ok(ExitCode::SUCCESS)
}
