//! The user's npm settings: which registry has a package, and how to sign in to it.
//!
//! A project's own `.npmrc` is not read. It could send the user's tokens to a host of its choice.

use std::collections::HashMap;
use std::path::PathBuf;

use base64::prelude::*;

use crate::text;

pub struct Npmrc(HashMap<String, String>);

impl Npmrc {
    pub fn of_user() -> Self {
        let env: HashMap<String, String> = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        let named = Self::parse("", &env).get("userconfig").map(PathBuf::from);
        let file = named.or_else(|| Some(std::env::home_dir()?.join(".npmrc")));
        Self::parse(&file.and_then(|file| text::read(&file)).unwrap_or_default(), &env)
    }

    pub fn parse(file: &str, env: &HashMap<String, String>) -> Self {
        let mut settings = HashMap::new();
        for line in file.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';'])) {
            if let Some((key, value)) = line.split_once('=') {
                let value = value.trim().trim_matches(['"', '\'']);
                settings.insert(expand(key.trim(), env), expand(value, env));
            }
        }
        for (name, value) in env.iter().filter(|(_, value)| !value.is_empty()) {
            if let Some((prefix, key)) = name.split_at_checked("npm_config_".len())
                && prefix.eq_ignore_ascii_case("npm_config_")
            {
                let is_url = key.starts_with("//");
                let key = if is_url { key.into() } else { key.to_lowercase().replace('_', "-") };
                settings.insert(key, value.clone());
            }
        }
        Self(settings)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn tarball(&self, name: &str, version: &str) -> String {
        let (scope, base) = name.split_once('/').unwrap_or(("", name));
        let registry = self.get(&format!("{scope}:registry")).or(self.get("registry"));
        let registry = registry.unwrap_or("https://registry.npmjs.org").trim_end_matches('/');
        format!("{registry}/{name}/-/{base}-{version}.tgz")
    }

    /// The `Authorization` header set for the longest prefix of `url`.
    pub fn authorization(&self, url: &str) -> Option<String> {
        let mut place = url.split_once("://")?.1;
        loop {
            place = place.rsplit_once('/')?.0;
            let get = |key| {
                self.get(&format!("//{place}/:{key}")).or(self.get(&format!("//{place}:{key}")))
            };
            if let Some(token) = get("_authToken") {
                return Some(format!("Bearer {token}"));
            }
            if let Some(pair) = get("_auth") {
                return Some(format!("Basic {pair}"));
            }
            if let (Some(user), Some(password)) = (get("username"), get("_password")) {
                let pair =
                    [user.as_bytes(), b":", &BASE64_STANDARD.decode(password).ok()?].concat();
                return Some(format!("Basic {}", BASE64_STANDARD.encode(pair)));
            }
        }
    }
}

/// Replaces each `${NAME}` or `${NAME?}`.
fn expand(mut value: &str, env: &HashMap<String, String>) -> String {
    let mut expanded = String::new();
    while let Some((before, rest)) = value.split_once("${")
        && let Some((name, after)) = rest.split_once('}')
    {
        expanded += before;
        expanded += env.get(name.trim_end_matches('?')).map_or("", String::as_str);
        value = after;
    }
    expanded + value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_goes_only_to_its_own_registry() {
        let file = "; mine\r\nregistry = \"https://a.test/npm/\"\r\n@s:registry=https://b.test\r\n\
                    //a.test/npm/:_authToken=${TOKEN}\r\n//c.test/:username=u\n//c.test/:_password=cA==";
        let mut env = HashMap::from([("TOKEN".to_owned(), "t".to_owned())]);
        let npmrc = Npmrc::parse(file, &env);
        let (plain, scoped) = (npmrc.tarball("p", "1.0.0"), npmrc.tarball("@s/p", "1.0.0"));
        assert_eq!(plain, "https://a.test/npm/p/-/p-1.0.0.tgz");
        assert_eq!(scoped, "https://b.test/@s/p/-/p-1.0.0.tgz");
        assert_eq!(npmrc.authorization(&plain).unwrap(), "Bearer t");
        assert_eq!(npmrc.authorization(&scoped), None);

        env.insert("NPM_CONFIG_REGISTRY".into(), "https://c.test".into());
        let npmrc = Npmrc::parse(file, &env);
        assert_eq!(npmrc.authorization(&npmrc.tarball("p", "1.0.0")).unwrap(), "Basic dTpw");
    }
}
