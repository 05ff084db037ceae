// The API reference, rendered from the OpenAPI description.

import { getJson } from "./api.js";
import { createCommandBox, createElement, formatCount, getElement, setChildren } from "./dom.js";

const EXAMPLE_CURL_ARGUMENTS = `-H 'Content-Type: application/json' -d '{"text": "He sat on the bank."}'`;

const getSchemaName = (schema) => schema.$ref.split("/").at(-1);
const getJsonSchema = (message) => message?.content?.["application/json"]?.schema;

/** Render the text between backticks as code. */
const renderDescription = (text = "") =>
  text.split("`").map((part, index) => (index % 2 ? createElement("code", {}, part) : part));

function formatType(schema) {
  if (schema.$ref) return getSchemaName(schema);
  if (schema.anyOf) return schema.anyOf.map(formatType).join(" | ");
  if (schema.enum ?? schema.const)
    return (schema.enum ?? [schema.const]).map((value) => `"${value}"`).join(" | ");
  return schema.items ? `${formatType(schema.items)}[]` : schema.type;
}

function formatLimits(schema) {
  const { minimum, maximum, maxLength } = schema.anyOf?.[0] ?? schema.items ?? schema;
  if (maxLength) return `At most ${formatCount(maxLength)} characters. `;
  if (maximum !== undefined) return `From ${formatCount(minimum)} to ${formatCount(maximum)}. `;
  return minimum !== undefined && `At least ${formatCount(minimum)}. `;
}

function createStatusTable(responses) {
  const createRow = ([status, { description }]) =>
    createElement(
      "tr",
      {},
      createElement("td", {}, createElement("code", {}, status)),
      createElement("td", {}, renderDescription(description)),
    );
  return [
    createElement("h4", {}, "Status codes"),
    createElement("table", {}, createElement("tbody", {}, Object.entries(responses).map(createRow))),
  ];
}

function createFieldTable(title, fields) {
  const createRow = ({ name, schema, required, description = schema.description }) =>
    createElement(
      "tr",
      {},
      createElement("td", {}, createElement("code", {}, name)),
      createElement("td.muted", {}, formatType(schema)),
      createElement(
        "td",
        {},
        required && "Required. ",
        "default" in schema && `Default ${JSON.stringify(schema.default)}. `,
        formatLimits(schema),
        renderDescription(description),
      ),
    );
  return (
    fields.length > 0 && [
      createElement("h4", {}, title),
      createElement("table", {}, createElement("tbody", {}, fields.map(createRow))),
    ]
  );
}

function getSchemaFields({ properties = {}, required = [] }) {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
  }));
}

function createOperationCard(path, method, details, schemas) {
  const body = getJsonSchema(details.requestBody);
  const responseSchema = getJsonSchema(details.responses[200]);
  return createElement(
    "details.card",
    {},
    createElement(
      "summary",
      {},
      createElement("b", {}, method.toUpperCase()),
      createElement("code", {}, path),
      createElement("span.muted", {}, details.summary),
    ),
    createElement(
      "p",
      {},
      renderDescription(details.description),
      responseSchema?.$ref && [
        " Responds with ",
        createElement("code", {}, getSchemaName(responseSchema)),
        ".",
      ],
    ),
    createFieldTable("Parameters", details.parameters ?? []),
    body && createFieldTable("JSON body", getSchemaFields(schemas[getSchemaName(body)])),
    createStatusTable(details.responses),
  );
}

function createSchemaCard([name, schema]) {
  const fields = getSchemaFields({ properties: schema.properties });
  return createElement(
    "details.card",
    {},
    createElement("summary", {}, createElement("code", {}, name)),
    createElement("p", {}, renderDescription(schema.description)),
    createFieldTable("Fields", fields),
  );
}

export async function showReference() {
  const {
    info,
    paths,
    components: { schemas },
  } = await getJson("/openapi.json");
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, details]) =>
      createOperationCard(path, method, details, schemas),
    ),
  );
  const responseSchemas = Object.entries(schemas).filter(
    ([, type]) => type.properties && type.additionalProperties !== false,
  );
  setChildren(
    getElement("api"),
    createElement("h1", {}, "Web API"),
    createElement(
      "p.muted",
      {},
      "Everything on this page is available to local programs. The OpenAPI description is at ",
      createElement("a", { href: "/openapi.json" }, "/openapi.json"),
      ".",
    ),
    createCommandBox(`curl ${location.origin}/api/tag ${EXAMPLE_CURL_ARGUMENTS}`),
    createElement("h2", {}, "Limits"),
    info.description.split("\n\n").map((limit) => createElement("p", {}, limit)),
    createElement("h2", {}, "Requests"),
    operations,
    createElement("h2", {}, "Responses"),
    responseSchemas.map(createSchemaCard),
  );
}
