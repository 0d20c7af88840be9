declare const BUILD: { version: string; at: import("./model").Point };

declare namespace JSX {
  interface Element {
    tag: string;
  }
  interface IntrinsicElements {
    box: { width: number };
  }
}

declare module "*.svg" {
  const url: string;
  export default url;
}
