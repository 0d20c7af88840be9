export * from "./shapes";
export * as boards from "./board";
export { Board as Canvas, tag } from "./board";
export { default as dot } from "./shapes";
