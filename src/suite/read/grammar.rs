//! Every key of the case language. The loader accepts these and no others, and the
//! schema for editors is made from them, so the two cannot disagree.

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub help: &'static str,
    pub required: bool,
}

pub enum Shape {
    Any,
    Is(&'static [&'static str]),
    OneOf(&'static [&'static str]),
    Steps,
    Record(&'static [Key]),
    ListOf(&'static [Key]),
    MapOf(&'static [Key]),
}

const TEXT: Shape = Shape::Is(&["string"]);
const FLAG: Shape = Shape::Is(&["boolean"]);
const COUNT: Shape = Shape::Is(&["integer"]);
const LIST: Shape = Shape::Is(&["array"]);
/// A list, or a `$repeat` or `$concat` that makes one.
const MADE_LIST: Shape = Shape::Is(&["array", "object"]);
const NAMES: Shape = Shape::Is(&["array", "string"]);
const MAPPING: Shape = Shape::Is(&["object"]);

const fn key(name: &'static str, shape: Shape, help: &'static str) -> Key {
    Key {
        name,
        shape,
        help,
        required: false,
    }
}

const fn required(name: &'static str, shape: Shape, help: &'static str) -> Key {
    Key {
        name,
        shape,
        help,
        required: true,
    }
}

const ACTIONS: Key = key(
    "actions",
    Shape::MapOf(ACTION),
    "Named lists of steps, for `do`",
);
const DEFINE: Key = key("define", Shape::Any, "A place for YAML anchors");

pub const CASE_FILE: &[Key] = &[
    key(
        "requirements",
        Shape::MapOf(REQUIREMENT),
        "Rules of the contract, by id",
    ),
    key("cases", Shape::ListOf(CASE), "The cases"),
    key(
        "features",
        Shape::MapOf(FEATURE),
        "What a target may leave unserved, by name",
    ),
    ACTIONS,
    key(
        "schemas",
        MAPPING,
        "JSON Schemas by name, for `expect.schema`",
    ),
    DEFINE,
];

pub const DRIVER_FILE: &[Key] = &[
    key(
        "capabilities",
        Shape::Record(CAPABILITIES),
        "What the target can do",
    ),
    ACTIONS,
    DEFINE,
];

pub const CAPABILITIES: &[Key] = &[
    key(
        "implementation",
        MAPPING,
        "Its `name` and `version`, for the reports",
    ),
    key(
        "clock",
        Shape::OneOf(&["per_world", "shared", "none"]),
        "What `clock.advance` moves",
    ),
    key("events", LIST, "How events can be read: `poll`, `webhook`"),
    key(
        "revisions",
        LIST,
        "The revisions of Relay's docs that it keeps",
    ),
];

pub const REQUIREMENT: &[Key] = &[
    required(
        "level",
        Shape::OneOf(&["must", "should"]),
        "Whether breaking it fails the run, or warns",
    ),
    required("says", TEXT, "The rule, in one sentence"),
    key("source", TEXT, "The docs page and section, or an HTTPS URL"),
    key("untestable", TEXT, "Why no case can cover it"),
    key(
        "transition",
        LIST,
        "[from, stimulus, to]: an edge of the state machine",
    ),
    key(
        "explains",
        NAMES,
        "The rules that are apt to break with it, and are then shown under it",
    ),
];

pub const CASE: &[Key] = &[
    required("id", TEXT, "The last part of the case's name"),
    key("covers", NAMES, "The requirements that it tests"),
    key("given", Shape::Record(GIVEN), "The world that it starts in"),
    required("steps", Shape::Steps, "What it does, in order"),
    key(
        "rows",
        Shape::Is(&["object", "array"]),
        "A table, or a list of them: one case per row",
    ),
    key(
        "finally",
        Shape::Steps,
        "Steps that run at the end, whatever happened",
    ),
    key(
        "events",
        Shape::OneOf(&["poll", "webhook"]),
        "The transport that it tests",
    ),
    key("needs", NAMES, "The optional features that it is about"),
    key(
        "also_in",
        NAMES,
        "Profiles that run it, beside that of its folder",
    ),
    key(
        "spot_check",
        FLAG,
        "The requirements of its steps are blamed, and not covered",
    ),
    key(
        "tries",
        COUNT,
        "How many fresh worlds bad timing may spoil before it fails",
    ),
    key("read_only", FLAG, "It changes nothing on the target"),
];

pub const FEATURE: &[Key] = &[
    required(
        "covers",
        TEXT,
        "The `should` to warn about if it is unserved",
    ),
    key(
        "given",
        Shape::Record(GIVEN),
        "The world that it is probed in",
    ),
    key("steps", Shape::Steps, "What has to happen before the probe"),
    key(
        "probe",
        Shape::Steps,
        "Requests that show whether it is served",
    ),
    key(
        "action",
        TEXT,
        "In place of a probe: the control action that the target has to offer",
    ),
    key(
        "unserved",
        Shape::Any,
        "The statuses that mean unserved. The default is [404, 405, 501].",
    ),
    key("read_only", FLAG, "It changes nothing on the target"),
];

pub const TIMING: &[Key] = &[
    key("status", Shape::Any, "The status that bad timing explains"),
    key(
        "slower_than",
        COUNT,
        "Seconds, after which a failure shows only that the target is slow",
    ),
];

pub const TAKES: &[Key] = &[
    key("at_least", Shape::Is(&["number"]), "Seconds"),
    key("at_most", Shape::Is(&["number"]), "Seconds"),
];

pub const GIVEN: &[Key] = &[
    key("people", NAMES, "Names of new people"),
    key("agents", NAMES, "Names of new agents"),
    key("crowds", MAPPING, "name: how many people"),
    key("direct", MAPPING, "name: [person, agent]"),
    key(
        "groups",
        MAPPING,
        "name: [creator, other people, crowds and agents]",
    ),
];

pub const ACTION: &[Key] = &[
    key("params", NAMES, "Names that `with` must give"),
    key(
        "optional",
        MAPPING,
        "Other names, each with its default or null",
    ),
    key(
        "steps",
        Shape::Steps,
        "Its steps. With none, it is a call to the control API.",
    ),
    key(
        "result",
        Shape::Any,
        "Its value. The default is the last step's.",
    ),
    key("accepts", MAPPING, "A pattern for each argument, by name"),
    key("returns", Shape::Any, "A pattern for the result"),
    key(
        "covers",
        TEXT,
        "The requirement to blame, unless the caller names one",
    ),
    key("read_only", FLAG, "It causes no event"),
    key(
        "says",
        NAMES,
        "What a finding's story says that the actor does",
    ),
];

pub const EXPECT: &[Key] = &[
    key(
        "status",
        Shape::Any,
        "A number, a class such as 4xx, a list of those, or a pattern",
    ),
    key("headers", MAPPING, "Patterns, by header name"),
    key("body", Shape::Any, "A pattern for the JSON body"),
    key(
        "schema",
        Shape::Is(&["string", "object"]),
        "The name of a schema, or a JSON Schema",
    ),
];

pub const PAGES: &[Key] = &[
    required("items", TEXT, "The field that holds a page's items"),
    required("next", MAPPING, "The query for the next page, from `$page`"),
    key(
        "covers",
        TEXT,
        "The requirement to blame if a page repeats an item",
    ),
];

pub const ANY_STEP: &[Key] = &[
    key("as", Shape::Is(&["string", "null"]), "Who acts"),
    key(
        "where",
        Shape::Any,
        "Picks events, or keeps the items of a list, by a pattern",
    ),
    key("matches", Shape::Any, "A pattern for the step's value"),
    key("save", TEXT, "Keeps the step's value under this name"),
    key(
        "covers",
        NAMES,
        "The requirement to blame if this step fails",
    ),
    key(
        "precondition",
        FLAG,
        "If this `should` is broken, the rest of the case does not apply",
    ),
    key(
        "within",
        COUNT,
        "A target that takes more seconds is not judged",
    ),
    key(
        "timing",
        Shape::Is(&["boolean", "object"]),
        "The failure that bad timing explains: `status`, `slower_than`, or `true` for any",
    ),
    key(
        "takes",
        Shape::Record(TAKES),
        "How long it takes, beyond the target's usual latency",
    ),
];

const EXPECTS: Key = key("expect", Shape::Record(EXPECT), "What the response must be");
const SAVE_RESPONSE: Key = key(
    "save_response",
    TEXT,
    "Keeps {status, headers, cookies, body} under this name",
);
const STREAM: Key = key(
    "stream",
    MADE_LIST,
    "The body as server-sent events, a frame per item",
);
const REFUSED: Key = key(
    "refused",
    Shape::Is(&["boolean", "string", "array"]),
    "On `do`: `true` if the app must refuse, `either` if it may. In a driver: the statuses that mean refusal.",
);
const STEPS: Key = key("steps", Shape::Steps, "Nested steps");
const AT_ONCE: Key = key("at_once", COUNT, "How many rounds run at the same time");
const AT: Key = key(
    "at",
    TEXT,
    "A webhook receiver to read, in place of the agent's inbox",
);
const ADVANCING: Key = key(
    "advancing",
    COUNT,
    "Seconds to move the clock whenever nothing arrives",
);

/// The first key of each gives a step its kind.
pub const STEP_KINDS: &[&[Key]] = &[
    &[
        key("request", TEXT, "A method and a path"),
        key("headers", MAPPING, "Request headers"),
        key("query", MAPPING, "Query parameters"),
        key("json", Shape::Any, "The body as JSON"),
        key("body", Shape::Any, "The body as text"),
        key("base64", TEXT, "The body as bytes"),
        STREAM,
        key(
            "split",
            COUNT,
            "Sends the body chunked, this many bytes at a time",
        ),
        key("pages", Shape::Record(PAGES), "Reads every page"),
        key(
            "hold",
            FLAG,
            "Does not wait for the answer; see `resume` and `drop`",
        ),
        EXPECTS,
        SAVE_RESPONSE,
        REFUSED,
    ],
    &[
        key("do", TEXT, "Runs an action"),
        key("with", MAPPING, "Its arguments"),
        EXPECTS,
        SAVE_RESPONSE,
        REFUSED,
    ],
    &[
        key("event", NAMES, "Waits for an event of this type"),
        key("once", FLAG, "A second such event is a failure"),
        AT,
        ADVANCING,
    ],
    &[
        key("no_event", NAMES, "Shows that no event of this type came"),
        AT,
        ADVANCING,
    ],
    &[
        key("canary", TEXT, "Binds this name to random text"),
        required("hidden_from", NAMES, "Who must never receive it"),
    ],
    &[key(
        "value",
        Shape::Any,
        "A value, for `where`, `matches` and `save`",
    )],
    &[
        key("each", MADE_LIST, "Runs `steps` per item, with `$item`"),
        AT_ONCE,
        STEPS,
    ],
    &[
        key("repeat", COUNT, "Runs `steps` this often, with `$index`"),
        key("until", Shape::Any, "Stops at a value that matches"),
        AT_ONCE,
        STEPS,
    ],
    &[key(
        "race",
        Shape::Steps,
        "Runs these steps at the same time",
    )],
    &[
        key("resume", TEXT, "Finishes a held request"),
        key(
            "hold",
            FLAG,
            "Does not wait for the answer; see `resume` and `drop`",
        ),
        STREAM,
        EXPECTS,
        SAVE_RESPONSE,
    ],
    &[key("drop", TEXT, "Cuts off a held request")],
    &[
        key("receiver", TEXT, "Opens a webhook receiver under this name"),
        key("answers", LIST, "A status or `drop` per try"),
    ],
    &[key(
        "pause",
        Shape::Is(&["number"]),
        "Lets this many seconds really pass",
    )],
    &[STEPS],
];
