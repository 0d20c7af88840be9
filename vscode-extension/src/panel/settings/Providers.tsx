// The providers and endpoints, with their state and ways to sign in.

import { Button, Icon, IconButton } from "../controls/basics.tsx";
import { call } from "../state/host.ts";
import { attempt, useStore } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";
import { setSetting } from "./FieldRow.tsx";
import { at } from "./schema.ts";

export function Providers() {
  const settings = useStore((state) => state.settings);
  const providers =
    useRequest("tenon/providers", settings?.error === null ? {} : null, settings).result ?? [];
  return (
    <>
      {providers.map(({ id: provider, name, ready, status, signedIn }) => (
        <div key={provider} className="line" title={status}>
          <Icon
            name={ready ? "pass-filled" : "circle-large-outline"}
            className={ready ? "success" : "dim"}
          />
          <span className="clip label">{name}</span>
          <span className="clip dim grow">{ready && status}</span>
          {ready && (
            <IconButton
              icon="refresh"
              label={`Refresh the models of ${name}`}
              onClick={() => attempt(call("tenon/providers/refresh", { provider }))}
            />
          )}
          {signedIn ? (
            <IconButton
              icon="sign-out"
              label={`Sign out of ${name}`}
              onClick={() => attempt(call("tenon/providers/signOut", { provider }))}
            />
          ) : (
            <IconButton
              icon="key"
              label={`Connect ${name}`}
              onClick={() => attempt(call("connect", { provider }))}
            />
          )}
          {at(at(settings?.values, "endpoints"), provider) && (
            <IconButton
              icon="trash"
              label={`Remove ${name}`}
              onClick={() => setSetting(["endpoints", provider], null)}
            />
          )}
        </div>
      ))}
      <div>
        <Button onClick={() => attempt(call("addEndpoint", null))}>Add an endpoint</Button>
      </div>
    </>
  );
}
