// The reference MCP server on loopback HTTP, behind a token that its own OAuth routes give out.
import { createHash, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const packages = `${process.argv[2]}/@modelcontextprotocol`;
const everything = await import(`${packages}/server-everything/dist/server/index.js`);
const sdk = await import(`${packages}/sdk/dist/esm/server/streamableHttp.js`);
const sessions = new Map();
let challenge;

async function serve(request, response) {
  let transport = sessions.get(request.headers["mcp-session-id"]);
  if (!transport) {
    transport = new sdk.StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await everything.createServer().server.connect(transport);
  }
  await transport.handleRequest(request, response);
}

const server = createServer(async (request, response) => {
  const { origin, pathname, searchParams } = new URL(request.url, `http://${request.headers.host}`);
  const json = (status, body) =>
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  if (pathname === "/mcp" && request.headers.authorization === "Bearer granted") {
    await serve(request, response);
  } else if (pathname === "/mcp") {
    const where = `resource_metadata="${origin}/.well-known/oauth-protected-resource"`;
    response.writeHead(401, { "www-authenticate": `Bearer ${where}` }).end();
  } else if (pathname.startsWith("/.well-known/oauth-protected-resource")) {
    json(200, { resource: `${origin}/mcp`, authorization_servers: [origin] });
  } else if (pathname === "/.well-known/oauth-authorization-server") {
    json(200, {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    });
  } else if (pathname === "/register") {
    json(201, { ...JSON.parse(await text(request)), client_id: "client" });
  } else if (pathname === "/authorize") {
    challenge = searchParams.get("code_challenge");
    const location = `${searchParams.get("redirect_uri")}?code=c&state=${searchParams.get("state")}`;
    response.writeHead(302, { location }).end();
  } else if (pathname === "/token") {
    const verifier = new URLSearchParams(await text(request)).get("code_verifier") ?? "";
    const isProven = createHash("sha256").update(verifier).digest("base64url") === challenge;
    json(isProven ? 200 : 400, isProven ? { access_token: "granted", token_type: "Bearer" } : {});
  } else {
    json(404, {});
  }
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
process.stdin.on("end", () => process.exit()).resume();
