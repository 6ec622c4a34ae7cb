const NAMES = ['flows', 'tasks', 'subtasks', 'assistants', 'toolcalls', 'msglogs', 'assistantlogs'];

/** The stand-in's database. `ago`, in seconds, backdates a write so that no test has to wait. */
export function createTables() {
  const rows = Object.fromEntries(NAMES.map((name) => [name, []]));
  let lastMicros = 0;

  // Like PostgreSQL's: microseconds with no trailing zeros, and two writes never share a time.
  function stamp(ago = 0) {
    lastMicros = Math.max(Date.now() * 1000, lastMicros + 1);
    const micros = lastMicros - ago * 1e6;
    const seconds = new Date(micros / 1000).toISOString().slice(0, 19);
    const fraction = `.${String(micros % 1e6).padStart(6, '0')}`.replace(/\.?0*$/, '');
    return `${seconds}${fraction}Z`;
  }

  return {
    rows,
    insert(name, fields, ago) {
      const at = stamp(ago);
      const row = { id: rows[name].length + 1, ...fields, created_at: at, updated_at: at };
      rows[name].push(row);
      return row;
    },
    update: (row, fields, ago) => Object.assign(row, fields, { updated_at: stamp(ago) }),
    ofFlow: (name, flowId) => rows[name].filter((row) => row.flow_id === flowId),
  };
}
