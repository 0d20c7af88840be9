// Times the panel on a long session. `cargo xtask bench sessions` prepares that, and reads the result.

import { inVsCode } from "./user.ts";

await inVsCode(async (user) => {
  const body = user.panel.locator("body");
  await user.toggleChat();
  await user.button(/^Turn 0/).waitFor();
  await user.page.waitForTimeout(3000);
  const opening = await body.evaluate(async () => {
    const began = performance.now();
    document.querySelector<HTMLElement>(".session button")?.click();
    while (!document.querySelector(".transcript")) await new Promise(requestAnimationFrame);
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - began;
  });

  await user.input.fill("Go on");
  const tasks = await body.evaluateHandle(() => {
    const durations: number[] = [];
    const observer = new PerformanceObserver((list) =>
      durations.push(...list.getEntries().map((it) => it.duration)),
    );
    observer.observe({ type: "longtask" });
    return durations;
  });
  await user.input.press("Control+Enter");
  // A search by text would itself be a long task.
  await body.evaluate(async () => {
    while (!document.querySelector(".transcript h6"))
      await new Promise((next) => setTimeout(next, 200));
  });
  await user.page.waitForTimeout(500);
  console.log(JSON.stringify({ opening, tasks: await tasks.jsonValue() }));
});
