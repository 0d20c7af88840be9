//! The requests about models, providers and sign-in.

use super::chat::Routes;
use super::protocol::RootParams;

pub fn register(routes: Routes) -> Routes {
    routes.add("tenon/models", |cx, it: RootParams| {
        Ok(cx
            .agent
            .settings(cx.root(it.root).ok().as_deref())?
            .endpoints()
            .models()
            .collect::<Vec<_>>())
    })
}

/// Names the types of these requests for `schema/protocol.ts`.
#[cfg(test)]
pub fn visit_types(all: &mut impl ts_rs::TypeVisitor) {
    all.visit::<RootParams>();
}
