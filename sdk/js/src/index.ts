export { Client, type Hit, type Impairment, type Input, type OwnCharacter, type Stats, connect } from "./client.js";
export { type ClientEvents, CloseError, type CloseReason, type State } from "./connection.js";
export { Instance, type InstanceEvents, type Mesh, type Named } from "./instance.js";
export type { Options } from "./options.js";
export type { Transport } from "./pipe.js";
export type { Poses } from "./tree.js";
export { Color, type Value } from "./values.js";
