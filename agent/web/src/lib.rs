//! Reads public web pages and PDFs, and asks a search endpoint. Errors are words for a model.

mod extract;
mod guard;
mod reader;
mod search;

pub use extract::{EXTRACT, extract_stdio};
pub use reader::{Page, Reader, links_in, parse};
pub use search::{Hit, search};

fn client() -> reqwest::ClientBuilder {
    let builder =
        reqwest::Client::builder().user_agent(concat!("tenon/", env!("CARGO_PKG_VERSION")));
    builder.timeout(std::time::Duration::from_secs(30))
}

fn cause(error: impl std::error::Error) -> String {
    let chain = std::iter::successors(error.source(), |it| it.source());
    chain.last().map_or(error.to_string(), ToString::to_string)
}
