function formatVersion(prefix: string) {
  return prefix + BUILD.version;
}

const LIMIT = 10;
