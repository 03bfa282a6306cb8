/** Checks real requests and answers against the server's own description of them. */

import { Ajv2020 } from "ajv/dist/2020";

interface Document {
  paths: Record<string, Record<string, { responses: Record<string, unknown> } | undefined>>;
}

export interface Exchange {
  method: string;
  /** Under `/api/v1`. */
  path: string;
  sent: unknown;
  status: number;
  answer: unknown;
}

/** It gives a function that lists what is wrong with an exchange. */
export async function describedBy(url: string): Promise<(exchange: Exchange) => string[]> {
  const document = (await (await fetch(`${url}api/v1/openapi.json`)).json()) as Document;
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(document, "api");
  return ({ method, path, sent, status, answer }) => {
    const matches = (route: string) =>
      new RegExp(`^${route.replace(/{\w+}/g, "[^/]+")}$`).test(path);
    const route = Object.keys(document.paths).find(matches) ?? "";
    const operation = document.paths[route]?.[method];
    if (!operation) return [`${method} ${path} is not described`];
    const faultsOf = (part: string, value: unknown) => {
      const at = encodeURIComponent(route.replaceAll("/", "~1"));
      const schema = `api#/paths/${at}/${method}/${part}/content/application~1json/schema`;
      return ajv.validate(schema, value) ? [] : [`${method} ${path} ${part}: ${ajv.errorsText()}`];
    };
    return [
      ...(sent === null ? [] : faultsOf("requestBody", sent)),
      ...faultsOf(`responses/${status in operation.responses ? status : "default"}`, answer),
    ];
  };
}
