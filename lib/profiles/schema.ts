import * as v from 'valibot';

export const formatVersion = 2;
const longestWaitS = 120;
const mostRequests = 5;

// Each message is the key of the advice that the user is given, then any detail for it.
// `public/profile.schema.json` is made from this file.

const about = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.pipe(schema, v.description(description));

const words = v.pipe(v.string('profile_advice_text'), v.regex(/\S/, 'profile_advice_text'));
const optionalWords = (description: string) => v.optional(about(words, description));

const object = <Entries extends v.ObjectEntries>(entries: Entries, notObject = 'advice_object') =>
  v.strictObject(entries, ({ expected, received }) => {
    if (expected === 'never') return `profile_advice_unknown ${Object.keys(entries).join(', ')}`;
    return received === 'undefined' ? 'profile_advice_missing' : notObject;
  });

const requests = <Item extends v.GenericSchema>(item: Item) =>
  v.message(
    v.pipe(v.array(item), v.minLength(1), v.maxLength(mostRequests)),
    `profile_advice_requests ${mostRequests}`,
  );

const oneOf = <const Choices extends string[]>(...choices: Choices) =>
  v.picklist(choices, `profile_advice_choice ${choices.join(', ')}`);

const path = about(words, 'On the origin, beginning with one slash. {{name}} is URL-encoded.');
const body = v.optional(
  about(v.unknown(), 'Sent as JSON. A string that is exactly {{name}} becomes that value.'),
);

const read = object({
  state: optionalWords('One of the values that `states` lists.'),
  run: optionalWords('Differs from run to run, so that a stop never hits a newer one.'),
  title: optionalWords("The session's title."),
  tool: optionalWords('The name of the tool that is running.'),
  args: optionalWords("That tool's arguments."),
  toolStarted: optionalWords('When that tool began.'),
  lastActivity: optionalWords('A time, or anything that changes while the run makes progress.'),
  question: optionalWords('What the user is being asked, if anything.'),
});

const calls = object({
  list: about(words, "A reply's tool calls. The other paths begin at one call."),
  tool: about(words, "The tool's name."),
  args: about(words, 'Its arguments.'),
  result: optionalWords('What it gave, once it has ended.'),
  error: optionalWords('What it gave, if it has failed.'),
});

const turns = object({
  list: about(words, 'The last prompts and replies, oldest first. The other paths begin at one.'),
  id: about(words, 'Differs from turn to turn.'),
  role: about(words, 'user or human; assistant, ai, agent, model or bot; or tool, for a result.'),
  time: optionalWords('When it began.'),
  text: optionalWords('Its text. Several matches are joined.'),
  reasoning: optionalWords("The model's reasoning."),
  finish: optionalWords('Why the reply has ended, such as stop or length. Early ends need it.'),
  error: optionalWords("The provider's error message."),
  tokens: optionalWords('What this reply has used. Several matches are added up.'),
  cost: optionalWords('What this reply has cost, in US dollars.'),
  calls: v.optional(calls),
});

const statusRequest = object({
  method: v.optional(oneOf('GET', 'POST'), 'GET'),
  path,
  body,
  once: v.optional(about(v.boolean('advice_flag'), 'Sent once a session, not at each reading.')),
  always: v.optional(
    about(v.boolean('advice_flag'), 'Sent while nothing runs too, and its question counts then.'),
  ),
  read: v.optional(about(read, 'Where the answer holds each fact, as a JSONPath (RFC 9535).')),
  turns: v.optional(
    about(turns, 'Where the answer holds the transcript, for loops, early ends and totals.'),
  ),
  keep: v.optional(
    about(
      v.record(
        v.pipe(v.string(), v.regex(/^[A-Za-z]\w*$/, 'profile_advice_name')),
        words,
        'advice_object',
      ),
      'Values for later requests to use as {{name}}, each as a JSONPath.',
    ),
  ),
});

const stopRequest = object({
  method: v.optional(oneOf('POST', 'PUT', 'PATCH', 'DELETE', 'GET'), 'POST'),
  path,
  body,
  waitS: v.optional(
    about(
      v.message(
        v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(longestWaitS)),
        `advice_seconds ${longestWaitS}`,
      ),
      'How long the run is given to end before the next request is sent.',
    ),
    3,
  ),
});

const listRequest = object({
  method: v.optional(oneOf('GET', 'POST'), 'GET'),
  path,
  body,
  ids: about(words, 'A JSONPath to their ids. Where it matches an object, its keys are the ids.'),
});

const appStop = object({
  method: v.optional(oneOf('POST', 'PUT', 'PATCH', 'DELETE', 'GET'), 'POST'),
  path,
  body: v.optional(about(v.unknown(), 'If absent, any body will do.')),
});

const header = object(
  {
    from: oneOf('localStorage', 'sessionStorage', 'cookie'),
    key: about(words, 'The name of the item or the cookie.'),
    pick: optionalWords(
      'Where the item is JSON, the path of the value, by names and indexes only.',
    ),
    prefix: optionalWords('Goes before the value, such as "Bearer ".'),
  },
  'profile_advice_source',
);

const value = v.union([v.string(), v.number(), v.boolean(), v.null()], 'profile_advice_value');
const values = v.message(v.pipe(v.array(value), v.minLength(1)), 'profile_advice_values');

const states = object({
  running: v.optional(values),
  idle: v.optional(values),
  needsYou: v.optional(values),
  finished: v.optional(values),
  failed: v.optional(values),
  notEmpty: v.optional(
    about(
      v.literal('running', 'profile_advice_choice running'),
      'For a state that is a list. An empty one is idle.',
    ),
  ),
  unlisted: v.optional(
    about(
      v.literal('idle', 'profile_advice_choice idle'),
      'For an answer that omits idle sessions.',
    ),
  ),
});

export const profileSchema = v.pipe(
  object({
    $schema: v.optional(v.string('profile_advice_text')),
    version: v.picklist([1, formatVersion], `profile_advice_version ${formatVersion}`),
    name: about(words, "The app's name, as Unstick shows it."),
    origin: about(words, 'The only server that the profile talks to, such as https://host:8443.'),
    login: v.optional(
      about(v.literal('basic', 'profile_advice_choice basic'), 'For an app with HTTP Basic login.'),
    ),
    headers: v.optional(
      about(
        v.record(v.string(), header, 'advice_object'),
        "Sent with every request. Each value is read from the app's page, and never stored.",
      ),
    ),
    sessionUrl: about(words, "A session's address after the origin, such as /chat/{{id}}."),
    stopButton: optionalWords("A CSS selector for the app's own Stop."),
    composer: optionalWords('A CSS selector for the element that the pill sits above.'),
    list: v.optional(about(listRequest, 'Lists the running sessions, so that they need no tab.')),
    status: about(
      requests(statusRequest),
      'Sent in order. Those after the one that reads the state are sent only during a run.',
    ),
    states: about(states, "What each of the app's state values means."),
    stop: about(requests(stopRequest), 'Gentlest first, each only if the run has not yet ended.'),
    appStop: v.optional(
      about(appStop, "What the app's own Stop sends, if that is none of `stop`."),
    ),
  }),
  v.title('Unstick profile'),
);

export type Profile = v.InferOutput<typeof profileSchema>;
export type StatusRequest = Profile['status'][number];
export type Request = Pick<Profile['stop'][number], 'method' | 'path' | 'body'>;
export type TurnPaths = v.InferOutput<typeof turns>;
export type Header = v.InferOutput<typeof header>;
export type Fact = keyof v.InferOutput<typeof read>;
export type Meaning = Exclude<keyof Profile['states'], 'unlisted' | 'notEmpty'>;

export const facts = Object.keys(read.entries) as Fact[];
export const meanings = ['running', 'idle', 'needsYou', 'finished', 'failed'] as const;

/** A state is compared without the spaces round it, which are easy to paste and hard to see. */
export const trimmed = (state: unknown) => (typeof state === 'string' ? state.trim() : state);
