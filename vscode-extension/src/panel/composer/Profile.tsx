// The BRICKS workspace that the agent works against. Only the main chat can switch it.
import { useEffect, useState } from "react";
import { Icon } from "../controls/basics.tsx";
import { Picker } from "../controls/Picker.tsx";
import { choose } from "../state/sessions.ts";
import { useSession } from "../state/store.ts";

const CONFIRM_MS = 3000;

export function Profile() {
  const { profile, profiles } = useSession((session) => session.overview);
  const hasMessages = useSession((session) => session.entries.some((it) => it.type === "user"));
  const [flagged, setFlagged] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setFlagged(undefined), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [flagged]);
  if (!profile) return null;
  if (profiles.length < 2) {
    return (
      <span className="line dim" title={`BRICKS profile ${profile.name}`}>
        <Icon name="organization" />
        <span className="clip">{profile.workspace}</span>
      </span>
    );
  }
  const choices = profiles.map(({ name, workspace }) => {
    const mustConfirm = hasMessages && name !== profile.name && name !== flagged;
    return {
      key: name,
      label: workspace,
      hint: name,
      isWarning: name === flagged,
      detail:
        name === flagged
          ? "Switching rebuilds the agent's context. Choose it again to confirm."
          : undefined,
      keepsOpen: mustConfirm,
      pick: () => (mustConfirm ? setFlagged(name) : choose({ profile: name })),
    };
  });
  return (
    <Picker
      label="Profile"
      icon="organization"
      text={profile.workspace}
      current={profile.name}
      choices={choices}
    />
  );
}
