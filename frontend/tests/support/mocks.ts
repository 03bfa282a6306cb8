/** Stand-ins for Binance's archive and for Claude, on loopback ports. */

import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { strToU8, zipSync } from "fflate";
import { walk } from "./bars";

async function listen(answer: RequestListener) {
  const server = createServer(answer).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** It has January 2024 of hourly BTCUSDT, and nothing else. */
export function archive(): Promise<string> {
  const name = "BTCUSDT-1h-2024-01";
  const lines = walk(31 * 24).map(
    ({ time, prices }) => `${time},${prices},2.5,${time + 3_599_999},250,7,1.5,150,0\n`,
  );
  const zip = zipSync({ [`${name}.csv`]: strToU8(lines.join("")) });
  const path = `/data/spot/monthly/klines/BTCUSDT/1h/${name}.zip`;
  const files = new Map<string | undefined, Uint8Array | string>([
    [path, zip],
    [`${path}.CHECKSUM`, `${createHash("sha256").update(zip).digest("hex")}  ${name}.zip\n`],
  ]);
  return listen(({ url }, response) => {
    response.statusCode = files.has(url) ? 200 : 404;
    response.end(files.get(url));
  });
}

export async function claude() {
  const mock = {
    /** The next reply's strategy, or the status of an error. */
    reply: "" as string | number,
    /** The last message of each request. */
    heard: [] as string[],
    url: "",
  };
  mock.url = await listen(async (request, response) => {
    const { messages } = (await json(request)) as { messages: { content: string }[] };
    mock.heard.push(messages.at(-1)?.content ?? "");
    response.setHeader("content-type", "application/json");
    if (typeof mock.reply === "number") {
      response.statusCode = mock.reply;
      response.end(
        JSON.stringify({ type: "error", error: { type: "an_error", message: "no luck" } }),
      );
    } else {
      const content = [{ type: "text", text: `Here you are:\n\`\`\`dsl\n${mock.reply}\`\`\`\n` }];
      const usage = { input_tokens: 100, output_tokens: 20 };
      response.end(JSON.stringify({ content, stop_reason: "end_turn", usage }));
    }
  });
  return mock;
}
