// Lets a Java test call npm's ksqldb-client. Each line in is a call, and each line out an event or the outcome of one.
// Arguments: the server's host and port.
const readline = require("node:readline");
const KsqldbClient = require("ksqldb-client");

const [host, port] = process.argv.slice(2);
const client = new KsqldbClient({ host, port: Number(port) });
const connected = client.connect();
const say = (message) => console.log(JSON.stringify(message));

readline
  .createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const { id, method, args } = JSON.parse(line);
    if (method === "streamQuery") {
      args.splice(1, 0, ({ rows, metadata }) => say(rows ? { id, row: rows[0] } : { id, metadata }));
    }
    try {
      await connected;
      say({ id, result: (await client[method](...args)) ?? null });
    } catch (error) {
      say({ id, thrown: String(error) });
    }
  })
  .on("close", () => process.exit());
