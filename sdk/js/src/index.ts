export {
    Client,
    type Correction,
    type Impairment,
    type Input,
    type OwnCharacter,
    type Stats,
    connect,
} from "./client.js";
export { type ClientEvents, CloseError, type CloseReason, type Destination, type State } from "./connection.js";
export { CallError, Instance, type InstanceEvents, type Mesh, type Named } from "./instance.js";
export type { Options } from "./options.js";
export type { Transport } from "./pipe.js";
export type { Poses } from "./tree.js";
export { Color, type Value } from "./values.js";
export type { Action, Camera } from "./controls.js";
export type { Hit, Query, QueryOptions } from "./queries.js";
export type { Limb, Track } from "./rigs.js";
export { siteOf } from "./options.js";
