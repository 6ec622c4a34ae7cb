const LIST = /^(?:\/flows\/(\d+))?\/(toolcalls|msglogs|assistantlogs)\/$/;
const FLOW = /^\/flows\/(\d+)$/;

const OPERATORS = {
  '=': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '>': (a, b) => a > b,
  '<': (a, b) => a < b,
  // An empty list filters nothing out.
  in: (a, list) => list.length === 0 || list.includes(a),
};

export const success = (data) => ({ status: 200, body: { status: 'success', data } });
export const failure = (status, code, msg) => ({ status, body: { status: 'error', code, msg } });
const notPermitted = failure(403, 'NotPermitted', 'action not permitted');
const internal = failure(500, 'Internal', 'internal server error');

function list(world, name, flowId, query) {
  if (!world.privileges.has(`${name}.view`)) return notPermitted;
  const filters = query.getAll('filters[]').map((filter) => JSON.parse(filter));
  const page = Number(query.get('page'));
  const size = Number(query.get('pageSize'));
  if (page < 1 || size > 1000 || !query.get('type') || filters.some((f) => !f.operator)) {
    const kind = `${name[0].toUpperCase()}${name.slice(1)}`;
    return failure(400, `${kind}.InvalidRequest`, `invalid ${name.slice(0, -1)} request data`);
  }
  const rows = (flowId ? world.tables.ofFlow(name, Number(flowId)) : world.tables.rows[name])
    .filter((row) => filters.every((f) => OPERATORS[f.operator](row[f.field], f.value)))
    .reverse();
  const shown = size < 0 ? rows : rows.slice((page - 1) * size, page * size);
  return success({ [name]: shown, total: rows.length });
}

async function changeFlow(world, flowId, { action }) {
  world.commands.push(`${action} flow ${flowId}`);
  if (action !== 'stop') return failure(500, 'Flows.InvalidData', 'invalid flow data');
  if (!world.privileges.has('flows.edit')) return notPermitted;
  const flow = world.flow(flowId);
  const notFound = failure(404, 'Flows.NotFound', 'flow not found');
  if (!flow) return notFound;
  await world.locked();
  if (!flow.loaded) return world.version.namesUnloadedFlow ? notFound : internal;
  return (await flow.stop()) ? success(flow.row) : internal;
}

/** The handler of a REST route under /api/v1, or undefined where this version has none. */
export function restRoute(world, method, path) {
  const [, listedFlow, name] = (method === 'GET' && path.match(LIST)) || [];
  if (name && (name !== 'toolcalls' || world.version.listsCalls)) {
    return ({ query }) => list(world, name, listedFlow, query);
  }
  const [, flowId] = (method === 'PUT' && path.match(FLOW)) || [];
  return flowId && (({ body }) => changeFlow(world, flowId, body));
}
