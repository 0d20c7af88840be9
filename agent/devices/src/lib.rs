//! Finds BRICKS Foundation devices and Buttress servers on the local network.

mod device;
mod sources;

use std::collections::HashSet;
use std::net::SocketAddr;
use std::time::Duration;

use futures::stream::{FuturesUnordered, StreamExt};
use futures::{FutureExt, TryFutureExt};
use serde_json::Value;

pub use device::{Device, Kind};
use sources::Lead;

const LISTEN: Duration = Duration::from_secs(3);
const PROBE: Duration = Duration::from_secs(2);
const MAX_PROBE_BYTES: usize = 256 << 10;
const MAX_LEADS: usize = 512;
/// So that one host cannot crowd out the others.
const MAX_LEADS_OF_A_HOST: usize = 16;

pub enum Finding {
    /// It takes the place of an earlier one of the same kind and address.
    Device(Device),
    /// One way of looking has failed, or reached a limit. The others go on.
    Problem(String),
}

/// Listens for three seconds, and tells of each device as it answers.
pub async fn scan(addresses: &[String], services: &[String], mut found: impl FnMut(Finding)) {
    let (sender, mut leads) = tokio::sync::mpsc::channel::<Lead>(64);
    let failed = |way: String| move |error| format!("{way}: {error}");
    let mut sources = FuturesUnordered::new();
    sources.extend(Kind::ALL.map(|it| {
        sources::broadcast(it, sender.clone()).map_err(failed(format!("The {it:?} scan"))).boxed()
    }));
    sources.extend(
        services
            .iter()
            .map(|it| sources::browse(it, sender.clone()).map_err(failed(it.clone())).boxed()),
    );
    sources.extend(
        addresses
            .iter()
            .map(|it| sources::look_up(it, sender.clone()).map_err(failed(it.clone())).boxed()),
    );
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PROBE);
    let client = client.redirect(reqwest::redirect::Policy::none()).build().unwrap_or_default();

    let (mut probes, mut known, mut is_flooded) =
        (FuturesUnordered::new(), HashSet::<(SocketAddr, Kind, bool)>::new(), false);
    let mut deadline = std::pin::pin!(tokio::time::sleep(LISTEN));
    loop {
        tokio::select! {
            () = &mut deadline => break,
            Some(ended) = sources.next() => ended.err().into_iter().map(Finding::Problem).for_each(&mut found),
            Some(probed) = probes.next() => Option::into_iter(probed).map(Finding::Device).for_each(&mut found),
            Some(lead) = leads.recv() => {
                let key = (lead.address, lead.kind, lead.info.is_some());
                if known.contains(&key) {
                    continue;
                }
                let of_host = known.iter().filter(|it| it.0.ip() == lead.address.ip()).count();
                if known.len() < MAX_LEADS && of_host < MAX_LEADS_OF_A_HOST {
                    known.insert(key);
                    let heard = lead.info.iter().map(|it| Device::read(lead.kind, lead.address, it, false));
                    heard.map(Finding::Device).for_each(&mut found);
                    probes.push(probe(&client, lead));
                } else if !std::mem::replace(&mut is_flooded, true) {
                    found(Finding::Problem(format!("Too many answers: some from {} are left out", lead.address.ip())));
                }
            }
        }
    }
    drop(sources);
    while let Some(probed) = probes.next().await {
        probed.into_iter().map(Finding::Device).for_each(&mut found);
    }
}

async fn probe(client: &reqwest::Client, Lead { kind, address, info }: Lead) -> Option<Device> {
    let service = if kind == Kind::Foundation { "devtools" } else { "buttress" };
    let response = client.get(format!("http://{address}/{service}/info")).send().await;
    let (mut response, mut body) =
        (response.ok().filter(|it| it.status().is_success())?, Vec::new());
    while let Some(chunk) = response.chunk().await.ok().filter(|_| body.len() < MAX_PROBE_BYTES)? {
        body.extend(chunk);
    }
    let mut fields = info.and_then(|it| it.as_object().cloned()).unwrap_or_default();
    let is_announced = !fields.is_empty();
    fields.extend(serde_json::from_slice::<serde_json::Map<_, _>>(&body).ok()?);
    // Some web servers answer every path with JSON.
    let marks = if kind == Kind::Foundation {
        ["deviceId", "protocols"]
    } else {
        ["generators", "authentication"]
    };
    (is_announced || marks.iter().any(|it| fields.contains_key(*it)))
        .then(|| Device::read(kind, address, &Value::Object(fields), true))
}
