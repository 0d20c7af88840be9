// With no folder open, the main chat directs sessions in two projects and acts on their reports.
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { inVsCode } from "./user.ts";

await inVsCode(
  async (user) => {
    const { panel } = user;
    await user.toggleChat();
    await user.sees("Main chat");
    await user.shoot("main-chat");
    await user.send("Work on both");
    await user.sees("Both have started.");
    await user.button("Start a session in beta").waitFor();

    await user.click("Profile: Home");
    await panel.getByRole("option", { name: /The Shop/ }).click();
    await user.sees("Choose it again to confirm.");
    await user.shoot("profile");
    await panel.getByRole("option", { name: /The Shop/ }).click();
    await user.button("Profile: The Shop").waitFor();

    await user.command("Tenon: Show Sessions");
    const running = panel.getByRole("region", { name: "Projects" }).getByText("Running");
    await running.nth(1).waitFor();
    await user.shoot("projects");
    await user.click("Projects");
    await user.click("Back to the chat");

    await user.send("Steer alpha, and stop beta");
    await user.button("Stop a session: Beta").waitFor();
    await user.sees("Session report queued");
    writeFileSync(`${homedir()}/tenon-chat/alpha/go`, "");
    await panel.getByText("Session report queued").nth(1).waitFor();
    await user.shoot("reports");
    await user.click("Yes");
    await user.sees("Alpha is steered.");
    await user.click("Session report: Beta");
    await user.sees("Outcome: Aborted");
    await user.shoot("reported");

    await user.reload("Webviews");
    await user.click("Start a session in beta");
    await user.sees("What should change?");
    await user.command("Tenon: Show Sessions");
    await panel.getByRole("button", { name: "Projects", expanded: false }).waitFor();
  },
  { query: "ew=true" },
);
