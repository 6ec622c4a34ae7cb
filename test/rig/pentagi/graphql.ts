import { buildSchema, execute, GraphQLError, getOperationAST, parse, validate } from 'graphql';

// Only what Unstick and the stand-in's page ask for. `Key` is an id: PentAGI sends its ids as
// numbers, which the standard `ID` scalar would turn into strings.
const schema = buildSchema(`
  scalar Key
  type Named { name: String! }
  type Container { connected: Boolean! }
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
    id: Key!, title: String!, status: String!, createdAt: String!, updatedAt: String!
  }
  type Created { flow: Flow!, assistant: Assistant! }
  type Query {
    flows: [Flow!]
    flow(flowId: ID!): Flow!
    tasks(flowId: ID!): [Task!]
    assistants(flowId: ID!): [Assistant!]
  }
  type Mutation {
    createFlow(modelProvider: String!, input: String!): Flow!
    putUserInput(flowId: ID!, input: String!): String!
    stopFlow(flowId: ID!): String!
    deleteFlow(flowId: ID!): String!
    createAssistant(
      flowId: ID!, modelProvider: String!, input: String!, useAgents: Boolean!
    ): Created!
    stopAssistant(flowId: ID!, assistantId: ID!): Assistant!
  }
`);

const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function refusal(status, errors, code) {
  const extensions = code && { code };
  return {
    status,
    body: { errors: errors.map(({ message }) => ({ message, extensions })), data: null },
  };
}

/** Answers one GraphQL request, with the statuses that PentAGI's server gives. */
export async function answerGraphql(resolvers, method, { query, variables }) {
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
  const body = await execute({
    schema,
    document,
    variableValues: typeof variables === 'string' ? JSON.parse(variables) : variables,
    fieldResolver: (row, args, _, { fieldName }) =>
      row ? row[snakeCase(fieldName)] : resolvers[fieldName](args),
  });
  return { status: 200, body };
}
