// Acts as a BRICKS device or a Buttress server, well or badly, as the JSON in its argument says.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";

const { kind, announce, probe, port, junk, flood, mdns } = JSON.parse(process.argv[2]);
const isDevice = kind === "foundation";
const marks = isDevice ? { v: "1.0", s: "bricks-devtools" } : { v: "2.0" };
const reply = (info) => JSON.stringify({ t: "RESPONSE", ...marks, d: { info } });

const udp = createSocket("udp4").bind(isDevice ? 19900 : 8089);
await once(udp, "listening");
udp.on("message", (_, from) => {
  const send = (text) => udp.send(text, from.port, from.address);
  if (junk) ["", "{", "[]", "[".repeat(9000), reply(7), '{"t":"RESPONSE"}'].forEach(send);
  if (announce) send(reply({ ...announce, port }));
  for (let at = 1; at <= (flood ?? 0); at++) send(reply({ id: `flood ${at}`, port: at }));
});

const web = createServer((request, response) => {
  const isInfo = request.url === (isDevice ? "/devtools/info" : "/buttress/info");
  if (probe === "hang") return;
  if (isInfo && probe) response.end(JSON.stringify(probe));
  else response.writeHead(404, { "content-type": "text/html" }).end(`<h1>${request.url}</h1>`);
});
await once(web.listen(port), "listening");

if (mdns) {
  const name = (text) => [...text.split(".").flatMap((it) => [it.length, ...Buffer.from(it)]), 0];
  const record = (owner, type, data) => [
    ...name(owner),
    0,
    type,
    0,
    1,
    0,
    0,
    0,
    120,
    0,
    data.length,
    ...data,
  ];
  const instance = "quiet._http._tcp.local";
  const answer = Buffer.from([
    ...[0, 0, 0x84, 0, 0, 0, 0, 4, 0, 0, 0, 0],
    ...record("_http._tcp.local", 12, name(instance)),
    ...record(instance, 33, [0, 0, 0, 0, port >> 8, port & 255, ...name("quiet.local")]),
    ...record(instance, 16, [0]),
    ...record("quiet.local", 1, mdns.split(".").map(Number)),
  ]);
  const socket = createSocket("udp4").bind(5353);
  await once(socket, "listening");
  socket.addMembership("224.0.0.251", mdns);
  socket.setMulticastInterface(mdns);
  socket.on("message", (query) => query[2] < 0x80 && socket.send(answer, 5353, "224.0.0.251"));
}
console.log("ready");
