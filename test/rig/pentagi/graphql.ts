import {
  buildSchema,
  execute,
  GraphQLError,
  getOperationAST,
  parse,
  validate,
  visit,
} from 'graphql';

// Only what Unstick and the stand-in's page ask for. `Key` is an id: PentAGI sends its ids as
// numbers, which the standard `ID` scalar would turn into strings.
const types = `
  scalar Key
  type Named { name: String! }
  type Container { name: String!, connected: Boolean! }
  type Flow {
    id: Key!, title: String!, status: String!, provider: Named!, terminals: [Container!]
    createdAt: String!, updatedAt: String!
  }
  type Step {
    id: Key!, title: String!, status: String!, description: String!, result: String!
    createdAt: String!, updatedAt: String!
  }
  type Task {
    id: Key!, title: String!, status: String!, result: String!, subtasks: [Step!]
    createdAt: String!, updatedAt: String!
  }
  type Assistant {
    id: Key!, title: String!, status: String!, useAgents: Boolean!
    createdAt: String!, updatedAt: String!
  }
  type Usage {
    totalUsageIn: Int!, totalUsageOut: Int!, totalUsageCostIn: Float!, totalUsageCostOut: Float!
  }
  type Created { flow: Flow!, assistant: Assistant! }
  type Settings { version: String! }
  type Query {
    settings: Settings!
    flows: [Flow!]
    flow(flowId: ID!): Flow!
    tasks(flowId: ID!): [Task!]
    assistants(flowId: ID!): [Assistant!]
    usageStatsByFlow(flowId: ID!): Usage!
  }
  type Mutation {
    createFlow(modelProvider: String!, input: String!): Flow!
    putUserInput(flowId: ID!, input: String!): String!
    stopFlow(flowId: ID!): String!
    finishFlow(flowId: ID!): String!
    deleteFlow(flowId: ID!): String!
    createAssistant(
      flowId: ID!, modelProvider: String!, input: String!, useAgents: Boolean!
    ): Created!
    callAssistant(flowId: ID!, assistantId: ID!, input: String!, useAgents: Boolean!): String!
    stopAssistant(flowId: ID!, assistantId: ID!): Assistant!
  }
`;
const usualSchema = buildSchema(types);

const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function refusal(status, errors, code) {
  const extensions = code && { code };
  return {
    status,
    body: { errors: errors.map(({ message }) => ({ message, extensions })), data: null },
  };
}

/** Each field costs 1. */
function costOf(document) {
  let cost = 0;
  visit(document, { Field: () => void cost++ });
  return cost;
}

/** For `world.schema`: that of a release which has changed something. */
export const schemaWith = (from, to) => buildSchema(types.replaceAll(from, to));

/** Answers one GraphQL request, with the statuses that PentAGI's server gives. */
export async function answerGraphql(world, resolvers, method, { query, variables }) {
  const { schema = usualSchema, version } = world;
  let document;
  try {
    document = parse(query);
  } catch (error) {
    return refusal(422, [error], 'GRAPHQL_PARSE_FAILED');
  }
  const errors = validate(schema, document);
  if (errors.length > 0) return refusal(422, errors, 'GRAPHQL_VALIDATION_FAILED');
  if (method === 'GET' && getOperationAST(document).operation !== 'query') {
    return refusal(406, [new GraphQLError('GET requests only allow query operations')]);
  }
  const cost = costOf(document);
  if (cost > version.costLimit) {
    const message = `operation has complexity ${cost}, which exceeds the limit of ${version.costLimit}`;
    return refusal(200, [{ message }], 'COMPLEXITY_LIMIT_EXCEEDED');
  }
  const body = await execute({
    schema,
    document,
    variableValues: typeof variables === 'string' ? JSON.parse(variables) : variables,
    fieldResolver: (row, args, _, { fieldName }) =>
      row ? row[snakeCase(fieldName)] : resolvers[fieldName](args),
  });
  return { status: 200, body };
}
