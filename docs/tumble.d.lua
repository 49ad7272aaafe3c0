---@meta
-- Tumble's script interface. Written by `tumble schema --write`.

---@alias ClassName
---| "Instance"
---| "Workspace"
---| "Storage"
---| "Folder"
---| "Model"
---| "Part"
---| "MeshPart"
---| "Terrain"
---| "CollisionGroup"
---| "Attachment"
---| "Constraint"
---| "PivotConstraint"
---| "JointConstraint"
---| "WeldConstraint"
---| "NoCollisionConstraint"
---| "HingeConstraint"
---| "SpringConstraint"
---| "RopeConstraint"
---| "RodConstraint"
---| "BallSocketConstraint"
---| "PrismaticConstraint"
---| "CylindricalConstraint"
---| "UniversalConstraint"
---| "RigidConstraint"
---| "LinearVelocity"
---| "AngularVelocity"
---| "AlignPosition"
---| "AlignOrientation"
---| "VectorForce"
---| "LineForce"
---| "Torque"
---| "LuaSource"
---| "Script"
---| "ModuleScript"
---| "RemoteEvent"
---| "Players"
---| "Player"
---| "CharacterSettings"
---| "StarterPlayer"
---| "Character"
---| "ForceField"
---| "Ragdoll"
---| "Seat"
---| "VehicleSeat"
---| "SpawnLocation"
---| "Explosion"
---| "Motor6D"
---| "Animation"
---| "AnimationChannel"
---| "AnimationMarker"
---| "Animator"
---| "AnimationTrack"
---| "Tool"
---| "Backpack"
---| "LocalScript"
---| "InputAction"
---| "InputContext"
---| "Camera"
---| "Team"
---| "RemoteFunction"

---@class PartOrCharacter: Part, Character, Seat

---An instance whose class the editor does not know. It offers the members of all, and passes for any.
---@alias AnyInstance EveryClass|any
---@class EveryClass: Part, Instance, Workspace, Storage, Folder, Model, MeshPart, Terrain, CollisionGroup, Attachment, Constraint, PivotConstraint, JointConstraint, WeldConstraint, NoCollisionConstraint, HingeConstraint, SpringConstraint, RopeConstraint, RodConstraint, BallSocketConstraint, PrismaticConstraint, CylindricalConstraint, UniversalConstraint, RigidConstraint, LinearVelocity, AngularVelocity, AlignPosition, AlignOrientation, VectorForce, LineForce, Torque, LuaSource, Script, ModuleScript, RemoteEvent, Players, Player, CharacterSettings, StarterPlayer, Character, ForceField, Ragdoll, Seat, VehicleSeat, SpawnLocation, Explosion, Motor6D, Animation, AnimationChannel, AnimationMarker, Animator, AnimationTrack, Tool, Backpack, LocalScript, InputAction, InputContext, Camera, Team, RemoteFunction

---Anything in the tree.
---@class Instance
---@field name string # At first the name of its class. It holds no / or #; siblings may share it.
---@field shared boolean # On a child of `storage` or of a Player: clients get it and all that it holds, but for scripts. On a Player or `Players`: they get all its attributes. On a ModuleScript: they get and run its source.
---@field replication "auto"|"always"|"chosen"|"never" # Who gets it and all that it holds: `always` ignores the streaming radius, `chosen` is only for the players given to `showTo`, and `never` keeps it on the server.
---@field saved boolean # Off, saves leave out it and all that it holds.
---@field ownerId integer # The `userId` of the player given to `setOwner`, or 0.
---@field predictionKey integer # Tells a client which of the instances that it predicted this is. 0 unless a function bound to the simulation made it.
---@field tags string[] # Up to 32 words that mark it, for `workspace:getTagged`.
---@field className string # The name of its class.
---@field parent AnyInstance # What holds it. It acts only while under `workspace`.
---@field destroyed boolean # Once true, it cannot be changed. Its `name` stays readable.
---@field changed Signal.Instance.changed # A script or tween wrote a new value. What the physics moves does not count.
---@field messaged Signal.Instance.messaged # A script called its `sendMessage`.
---@field attributeChanged Signal.Instance.attributeChanged # An attribute was set or removed.
Instance = {}

---Makes one without a parent. It is freed if it has none and nothing refers to it.
---@param className ClassName
---@param properties? table
---@overload fun(className: "Folder", properties?: FolderProperties): Folder
---@overload fun(className: "Model", properties?: ModelProperties): Model
---@overload fun(className: "Part", properties?: PartProperties): Part
---@overload fun(className: "MeshPart", properties?: MeshPartProperties): MeshPart
---@overload fun(className: "Terrain", properties?: TerrainProperties): Terrain
---@overload fun(className: "CollisionGroup", properties?: CollisionGroupProperties): CollisionGroup
---@overload fun(className: "Attachment", properties?: AttachmentProperties): Attachment
---@overload fun(className: "WeldConstraint", properties?: WeldConstraintProperties): WeldConstraint
---@overload fun(className: "NoCollisionConstraint", properties?: NoCollisionConstraintProperties): NoCollisionConstraint
---@overload fun(className: "HingeConstraint", properties?: HingeConstraintProperties): HingeConstraint
---@overload fun(className: "SpringConstraint", properties?: SpringConstraintProperties): SpringConstraint
---@overload fun(className: "RopeConstraint", properties?: RopeConstraintProperties): RopeConstraint
---@overload fun(className: "RodConstraint", properties?: RodConstraintProperties): RodConstraint
---@overload fun(className: "BallSocketConstraint", properties?: BallSocketConstraintProperties): BallSocketConstraint
---@overload fun(className: "PrismaticConstraint", properties?: PrismaticConstraintProperties): PrismaticConstraint
---@overload fun(className: "CylindricalConstraint", properties?: CylindricalConstraintProperties): CylindricalConstraint
---@overload fun(className: "UniversalConstraint", properties?: UniversalConstraintProperties): UniversalConstraint
---@overload fun(className: "RigidConstraint", properties?: RigidConstraintProperties): RigidConstraint
---@overload fun(className: "LinearVelocity", properties?: LinearVelocityProperties): LinearVelocity
---@overload fun(className: "AngularVelocity", properties?: AngularVelocityProperties): AngularVelocity
---@overload fun(className: "AlignPosition", properties?: AlignPositionProperties): AlignPosition
---@overload fun(className: "AlignOrientation", properties?: AlignOrientationProperties): AlignOrientation
---@overload fun(className: "VectorForce", properties?: VectorForceProperties): VectorForce
---@overload fun(className: "LineForce", properties?: LineForceProperties): LineForce
---@overload fun(className: "Torque", properties?: TorqueProperties): Torque
---@overload fun(className: "Script", properties?: ScriptProperties): Script
---@overload fun(className: "ModuleScript", properties?: ModuleScriptProperties): ModuleScript
---@overload fun(className: "RemoteEvent", properties?: RemoteEventProperties): RemoteEvent
---@overload fun(className: "Character", properties?: CharacterProperties): Character
---@overload fun(className: "ForceField", properties?: ForceFieldProperties): ForceField
---@overload fun(className: "Seat", properties?: SeatProperties): Seat
---@overload fun(className: "VehicleSeat", properties?: VehicleSeatProperties): VehicleSeat
---@overload fun(className: "SpawnLocation", properties?: SpawnLocationProperties): SpawnLocation
---@overload fun(className: "Explosion", properties?: ExplosionProperties): Explosion
---@overload fun(className: "Motor6D", properties?: Motor6DProperties): Motor6D
---@overload fun(className: "Animation", properties?: AnimationProperties): Animation
---@overload fun(className: "AnimationChannel", properties?: AnimationChannelProperties): AnimationChannel
---@overload fun(className: "AnimationMarker", properties?: AnimationMarkerProperties): AnimationMarker
---@overload fun(className: "Animator", properties?: AnimatorProperties): Animator
---@overload fun(className: "AnimationTrack", properties?: AnimationTrackProperties): AnimationTrack
---@overload fun(className: "Tool", properties?: ToolProperties): Tool
---@overload fun(className: "LocalScript", properties?: LocalScriptProperties): LocalScript
---@overload fun(className: "InputAction", properties?: InputActionProperties): InputAction
---@overload fun(className: "InputContext", properties?: InputContextProperties): InputContext
---@overload fun(className: "Team", properties?: TeamProperties): Team
---@overload fun(className: "RemoteFunction", properties?: RemoteFunctionProperties): RemoteFunction
function Instance.new(className, properties) end

---Makes a child. `properties` may also hold a table of `attributes`.
---@param className ClassName
---@param properties? table
---@overload fun(self: Instance, className: "Folder", properties?: FolderProperties): Folder
---@overload fun(self: Instance, className: "Model", properties?: ModelProperties): Model
---@overload fun(self: Instance, className: "Part", properties?: PartProperties): Part
---@overload fun(self: Instance, className: "MeshPart", properties?: MeshPartProperties): MeshPart
---@overload fun(self: Instance, className: "Terrain", properties?: TerrainProperties): Terrain
---@overload fun(self: Instance, className: "CollisionGroup", properties?: CollisionGroupProperties): CollisionGroup
---@overload fun(self: Instance, className: "Attachment", properties?: AttachmentProperties): Attachment
---@overload fun(self: Instance, className: "WeldConstraint", properties?: WeldConstraintProperties): WeldConstraint
---@overload fun(self: Instance, className: "NoCollisionConstraint", properties?: NoCollisionConstraintProperties): NoCollisionConstraint
---@overload fun(self: Instance, className: "HingeConstraint", properties?: HingeConstraintProperties): HingeConstraint
---@overload fun(self: Instance, className: "SpringConstraint", properties?: SpringConstraintProperties): SpringConstraint
---@overload fun(self: Instance, className: "RopeConstraint", properties?: RopeConstraintProperties): RopeConstraint
---@overload fun(self: Instance, className: "RodConstraint", properties?: RodConstraintProperties): RodConstraint
---@overload fun(self: Instance, className: "BallSocketConstraint", properties?: BallSocketConstraintProperties): BallSocketConstraint
---@overload fun(self: Instance, className: "PrismaticConstraint", properties?: PrismaticConstraintProperties): PrismaticConstraint
---@overload fun(self: Instance, className: "CylindricalConstraint", properties?: CylindricalConstraintProperties): CylindricalConstraint
---@overload fun(self: Instance, className: "UniversalConstraint", properties?: UniversalConstraintProperties): UniversalConstraint
---@overload fun(self: Instance, className: "RigidConstraint", properties?: RigidConstraintProperties): RigidConstraint
---@overload fun(self: Instance, className: "LinearVelocity", properties?: LinearVelocityProperties): LinearVelocity
---@overload fun(self: Instance, className: "AngularVelocity", properties?: AngularVelocityProperties): AngularVelocity
---@overload fun(self: Instance, className: "AlignPosition", properties?: AlignPositionProperties): AlignPosition
---@overload fun(self: Instance, className: "AlignOrientation", properties?: AlignOrientationProperties): AlignOrientation
---@overload fun(self: Instance, className: "VectorForce", properties?: VectorForceProperties): VectorForce
---@overload fun(self: Instance, className: "LineForce", properties?: LineForceProperties): LineForce
---@overload fun(self: Instance, className: "Torque", properties?: TorqueProperties): Torque
---@overload fun(self: Instance, className: "Script", properties?: ScriptProperties): Script
---@overload fun(self: Instance, className: "ModuleScript", properties?: ModuleScriptProperties): ModuleScript
---@overload fun(self: Instance, className: "RemoteEvent", properties?: RemoteEventProperties): RemoteEvent
---@overload fun(self: Instance, className: "Character", properties?: CharacterProperties): Character
---@overload fun(self: Instance, className: "ForceField", properties?: ForceFieldProperties): ForceField
---@overload fun(self: Instance, className: "Seat", properties?: SeatProperties): Seat
---@overload fun(self: Instance, className: "VehicleSeat", properties?: VehicleSeatProperties): VehicleSeat
---@overload fun(self: Instance, className: "SpawnLocation", properties?: SpawnLocationProperties): SpawnLocation
---@overload fun(self: Instance, className: "Explosion", properties?: ExplosionProperties): Explosion
---@overload fun(self: Instance, className: "Motor6D", properties?: Motor6DProperties): Motor6D
---@overload fun(self: Instance, className: "Animation", properties?: AnimationProperties): Animation
---@overload fun(self: Instance, className: "AnimationChannel", properties?: AnimationChannelProperties): AnimationChannel
---@overload fun(self: Instance, className: "AnimationMarker", properties?: AnimationMarkerProperties): AnimationMarker
---@overload fun(self: Instance, className: "Animator", properties?: AnimatorProperties): Animator
---@overload fun(self: Instance, className: "AnimationTrack", properties?: AnimationTrackProperties): AnimationTrack
---@overload fun(self: Instance, className: "Tool", properties?: ToolProperties): Tool
---@overload fun(self: Instance, className: "LocalScript", properties?: LocalScriptProperties): LocalScript
---@overload fun(self: Instance, className: "InputAction", properties?: InputActionProperties): InputAction
---@overload fun(self: Instance, className: "InputContext", properties?: InputContextProperties): InputContext
---@overload fun(self: Instance, className: "Team", properties?: TeamProperties): Team
---@overload fun(self: Instance, className: "RemoteFunction", properties?: RemoteFunctionProperties): RemoteFunction
function Instance:add(className, properties) end

---Follows names joined by `/`, such as `Mill/Crate#2`.
---@param path string
---@return AnyInstance
function Instance:find(path) end

---As `find`, but waits until it is there. Nil once the seconds are up, or this is destroyed.
---@param path string
---@param seconds? number
---@return AnyInstance
function Instance:waitFor(path, seconds) end

---The first of that name at any depth.
---@param name string
---@return AnyInstance
function Instance:findDescendant(name) end

---In the order that they were added in.
---@return AnyInstance[]
function Instance:getChildren() end

---Depth first.
---@return AnyInstance[]
function Instance:getDescendants() end

---The nearest one of that class.
---@param className ClassName
---@overload fun(self: Instance, className: "Instance"): Instance?
---@overload fun(self: Instance, className: "Workspace"): Workspace?
---@overload fun(self: Instance, className: "Storage"): Storage?
---@overload fun(self: Instance, className: "Folder"): Folder?
---@overload fun(self: Instance, className: "Model"): Model?
---@overload fun(self: Instance, className: "Part"): Part?
---@overload fun(self: Instance, className: "MeshPart"): MeshPart?
---@overload fun(self: Instance, className: "Terrain"): Terrain?
---@overload fun(self: Instance, className: "CollisionGroup"): CollisionGroup?
---@overload fun(self: Instance, className: "Attachment"): Attachment?
---@overload fun(self: Instance, className: "Constraint"): Constraint?
---@overload fun(self: Instance, className: "PivotConstraint"): PivotConstraint?
---@overload fun(self: Instance, className: "JointConstraint"): JointConstraint?
---@overload fun(self: Instance, className: "WeldConstraint"): WeldConstraint?
---@overload fun(self: Instance, className: "NoCollisionConstraint"): NoCollisionConstraint?
---@overload fun(self: Instance, className: "HingeConstraint"): HingeConstraint?
---@overload fun(self: Instance, className: "SpringConstraint"): SpringConstraint?
---@overload fun(self: Instance, className: "RopeConstraint"): RopeConstraint?
---@overload fun(self: Instance, className: "RodConstraint"): RodConstraint?
---@overload fun(self: Instance, className: "BallSocketConstraint"): BallSocketConstraint?
---@overload fun(self: Instance, className: "PrismaticConstraint"): PrismaticConstraint?
---@overload fun(self: Instance, className: "CylindricalConstraint"): CylindricalConstraint?
---@overload fun(self: Instance, className: "UniversalConstraint"): UniversalConstraint?
---@overload fun(self: Instance, className: "RigidConstraint"): RigidConstraint?
---@overload fun(self: Instance, className: "LinearVelocity"): LinearVelocity?
---@overload fun(self: Instance, className: "AngularVelocity"): AngularVelocity?
---@overload fun(self: Instance, className: "AlignPosition"): AlignPosition?
---@overload fun(self: Instance, className: "AlignOrientation"): AlignOrientation?
---@overload fun(self: Instance, className: "VectorForce"): VectorForce?
---@overload fun(self: Instance, className: "LineForce"): LineForce?
---@overload fun(self: Instance, className: "Torque"): Torque?
---@overload fun(self: Instance, className: "LuaSource"): LuaSource?
---@overload fun(self: Instance, className: "Script"): Script?
---@overload fun(self: Instance, className: "ModuleScript"): ModuleScript?
---@overload fun(self: Instance, className: "RemoteEvent"): RemoteEvent?
---@overload fun(self: Instance, className: "Players"): Players?
---@overload fun(self: Instance, className: "Player"): Player?
---@overload fun(self: Instance, className: "CharacterSettings"): CharacterSettings?
---@overload fun(self: Instance, className: "StarterPlayer"): StarterPlayer?
---@overload fun(self: Instance, className: "Character"): Character?
---@overload fun(self: Instance, className: "ForceField"): ForceField?
---@overload fun(self: Instance, className: "Ragdoll"): Ragdoll?
---@overload fun(self: Instance, className: "Seat"): Seat?
---@overload fun(self: Instance, className: "VehicleSeat"): VehicleSeat?
---@overload fun(self: Instance, className: "SpawnLocation"): SpawnLocation?
---@overload fun(self: Instance, className: "Explosion"): Explosion?
---@overload fun(self: Instance, className: "Motor6D"): Motor6D?
---@overload fun(self: Instance, className: "Animation"): Animation?
---@overload fun(self: Instance, className: "AnimationChannel"): AnimationChannel?
---@overload fun(self: Instance, className: "AnimationMarker"): AnimationMarker?
---@overload fun(self: Instance, className: "Animator"): Animator?
---@overload fun(self: Instance, className: "AnimationTrack"): AnimationTrack?
---@overload fun(self: Instance, className: "Tool"): Tool?
---@overload fun(self: Instance, className: "Backpack"): Backpack?
---@overload fun(self: Instance, className: "LocalScript"): LocalScript?
---@overload fun(self: Instance, className: "InputAction"): InputAction?
---@overload fun(self: Instance, className: "InputContext"): InputContext?
---@overload fun(self: Instance, className: "Camera"): Camera?
---@overload fun(self: Instance, className: "Team"): Team?
---@overload fun(self: Instance, className: "RemoteFunction"): RemoteFunction?
function Instance:findAncestor(className) end

---Whether it is of that class or one built on it.
---@param className ClassName
---@return boolean
function Instance:isA(className) end

---A copy with its descendants and no parent. References within it lead to the copies.
---@generic T
---@param self T
---@return T
function Instance:clone() end

---Ends it and its descendants for good. A second call does nothing.
function Instance:destroy() end

---Stores a boolean, number, string, Vector3, CFrame, Color3 or instance, which clients see. Nil removes it.
---@param name string
---@param value any
function Instance:setAttribute(name, value) end

---Nil if there is none.
---@param name string
---@return any
function Instance:getAttribute(name) end

---All of them.
---@return table<string, any>
function Instance:getAttributes() end

---Adds one to `tags`, unless it is there.
---@param tag string
function Instance:addTag(tag) end

---Takes one out of `tags`, if it is there.
---@param tag string
function Instance:removeTag(tag) end

---Whether it is in `tags`.
---@param tag string
---@return boolean
function Instance:hasTag(tag) end

---Fires its `messaged` at once, with any values.
---@param topic string
---@param ... any
function Instance:sendMessage(topic, ...) end

---Lets that player see it, if its `replication` is `chosen`. A clone is shown to nobody.
---@param player Player
function Instance:showTo(player) end

---Undoes `showTo`.
---@param player Player
function Instance:hideFrom(player) end

---Whether `showTo` chose that player.
---@param player Player
---@return boolean
function Instance:isShownTo(player) end

---Lets that player's client change its own copy of it and its descendants, until the server next writes the same thing. Nil ends it.
---@param player Player?
function Instance:setOwner(player) end

---@class Signal.Instance.changed
---@field connect fun(self, handler: fun(property: string)): Connection
---@field once fun(self, handler: fun(property: string)): Connection
---@field wait fun(self): string

---@class Signal.Instance.messaged
---@field connect fun(self, handler: fun(topic: string, ...: any)): Connection
---@field once fun(self, handler: fun(topic: string, ...: any)): Connection
---@field wait fun(self): string, ...

---@class Signal.Instance.attributeChanged
---@field connect fun(self, handler: fun(name: string)): Connection
---@field once fun(self, handler: fun(name: string)): Connection
---@field wait fun(self): string

---@class InstanceProperties
---@field name? string
---@field shared? boolean
---@field replication? "auto"|"always"|"chosen"|"never"
---@field saved? boolean
---@field tags? string[]
---@field attributes? table<string, any>
---@field [string] "no such property"

---Holds all that is simulated.
---@class Workspace: Instance
---@field gravity Vector3|number # A number pulls down; a vector pulls its way.
---@field fallenPartsDestroyHeight number # Unanchored parts below it are destroyed, and characters die.
---@field maxRewind number # The most seconds that a query with `asSeenBy` goes back.
---@field streamingRadius number # Players get only the parts this near to them, or all with 0. It counts as at least 16 studs.
---@field predictionRadius number # A predicting client simulates the small loose parts this near to the way of its character or vehicle, or none with 0.
---@field units "studs"|"meters" # A stud is 0.28 m. With meters, lengths and speeds have metric defaults.
---@field dimensions integer # With 2 the simulation is flat: z only orders drawing, and all spin is about Z.
---@field levelVersion integer # How often a changed level, or changed art, has been applied since the server started.
---@field tagAdded Signal.Workspace.tagAdded # Something in it gained a tag, or came into it with one.
---@field tagRemoved Signal.Workspace.tagRemoved # Something in it lost a tag, left it or was destroyed.
local WorkspaceMethods = {}

---The first thing that a ray meets. The direction's length is its reach.
---@param origin Vector3
---@param direction Vector3
---@param options? QueryOptions
---@return Hit?
function WorkspaceMethods:raycast(origin, direction, options) end

---The same for a moving ball.
---@param center Vector3
---@param radius number
---@param direction Vector3
---@param options? QueryOptions
---@return Hit?
function WorkspaceMethods:spherecast(center, radius, direction, options) end

---The same for a moving box.
---@param place CFrame|Vector3
---@param size Vector3
---@param direction Vector3
---@param options? QueryOptions
---@return Hit?
function WorkspaceMethods:blockcast(place, size, direction, options) end

---The same for a part's shape, at its own or the given place and size.
---@param part Part
---@param direction Vector3
---@param options? QueryOptions
---@param place? CFrame|Vector3
---@param size? Vector3
---@return Hit?
function WorkspaceMethods:shapecast(part, direction, options, place, size) end

---The parts whose true shapes reach into the ball, nearest first. Terrain is left out.
---@param center Vector3
---@param radius number
---@param options? QueryOptions
---@return PartOrCharacter[]
function WorkspaceMethods:getPartsInRadius(center, radius, options) end

---The same for a box.
---@param place CFrame|Vector3
---@param size Vector3
---@param options? QueryOptions
---@return PartOrCharacter[]
function WorkspaceMethods:getPartsInBox(place, size, options) end

---The same for a part's shape.
---@param part Part
---@param options? QueryOptions
---@return PartOrCharacter[]
function WorkspaceMethods:getPartsInPart(part, options) end

---Writes each part's `cframe`, or only its `position`.
---@param parts Part[]
---@param places (CFrame|Vector3)[]
function WorkspaceMethods:bulkMoveTo(parts, places) end

---All that it holds with that tag, oldest first.
---@param tag string
---@return AnyInstance[]
function WorkspaceMethods:getTagged(tag) end

---@class Signal.Workspace.tagAdded
---@field connect fun(self, handler: fun(instance: AnyInstance, tag: string)): Connection
---@field once fun(self, handler: fun(instance: AnyInstance, tag: string)): Connection
---@field wait fun(self): AnyInstance, string

---@class Signal.Workspace.tagRemoved
---@field connect fun(self, handler: fun(instance: AnyInstance, tag: string)): Connection
---@field once fun(self, handler: fun(instance: AnyInstance, tag: string)): Connection
---@field wait fun(self): AnyInstance, string

---@class WorkspaceProperties: InstanceProperties
---@field gravity? Vector3|number
---@field fallenPartsDestroyHeight? number
---@field maxRewind? number
---@field streamingRadius? number
---@field predictionRadius? number

---Holds templates and modules, which are not simulated.
---@class Storage: Instance

---@class StorageProperties: InstanceProperties

---Groups things.
---@class Folder: Instance

---@class FolderProperties: InstanceProperties

---Groups things that are moved or copied as one.
---@class Model: Instance
---@field primaryPart Part # The part whose pose is the model's pivot.
local ModelMethods = {}

---A part's `cframe`; for a model that of its `primaryPart`, or else the centre of its bounds.
---@return CFrame
function ModelMethods:getPivot() end

---Moves all its parts and characters as one, so that the pivot is there.
---@param place CFrame|Vector3
function ModelMethods:pivotTo(place) end

---Writes the `predictionMode` of all its parts.
---@param mode "auto"|"on"|"off"
function ModelMethods:setPredictionMode(mode) end

---@class ModelProperties: InstanceProperties
---@field primaryPart? Part?

---A solid shape.
---@class Part: Instance
---@field shape "box"|"sphere"|"cylinder"|"capsule"|"cone"|"wedge" # What fills its size.
---@field size Vector3 # Full extents.
---@field position Vector3 # The centre of its size box, in world space.
---@field orientation number[] # Its rotation as a quaternion [x, y, z, w].
---@field rotation Vector3 # Degrees about X, Y and Z; the matrix is Ry·Rx·Rz.
---@field cframe CFrame # Position and rotation together.
---@field anchored boolean # Fixed in place unless a script moves it.
---@field kinematic boolean # Anchored and moved, it drags what rests on it, and does not only push.
---@field canCollide boolean # Off, things pass through it, and still touch it.
---@field canTouch boolean # Whether it has touches.
---@field canQuery boolean # Whether casts and overlap queries find it.
---@field climbable boolean # Characters that walk into it climb it.
---@field water boolean # Loose parts float in it, characters swim in it, and casts hit it unless they `ignoreWater`. Its `density` is the liquid's, and its `surfaceVelocity` a current.
---@field density number # Mass for each unit of the shape's true volume; up to 100000 in meters. Setting it ends a set mass.
---@field mass number # Density times volume. Setting it overrides that until density is set.
---@field massless boolean # It adds no mass to its assembly, unless every part of that is massless.
---@field friction number # The sideways force that it resists for each unit of load.
---@field restitution number # The share of its speed that a bounce gives back.
---@field frictionCombine "average"|"min"|"multiply"|"max" # How two parts' frictions combine; of their two rules the later wins.
---@field restitutionCombine "average"|"min"|"multiply"|"max" # The same for restitution.
---@field frictionWeight number # How much its friction counts in the `average` of two parts'.
---@field restitutionWeight number # The same for restitution.
---@field rollingFriction number # Torque against rolling, for each unit of load and of radius. Of two parts' the larger counts.
---@field surfaceVelocity Vector3 # Its surface runs like a conveyor's, at this velocity in its own axes.
---@field linearDamping number # The share of its velocity lost each second.
---@field angularDamping number # The share of its spin lost each second.
---@field linearFactor Vector3 # Scales its response to forces along each world axis; 0 locks that axis.
---@field angularFactor Vector3 # The same for turning about each world axis.
---@field gravityScale number # Multiplies gravity.
---@field canSleep boolean # Off, it is simulated even at rest.
---@field velocity Vector3 # Of its centre, in units a second.
---@field angularVelocity Vector3 # Radians a second about the world's axes.
---@field sleeping boolean # At rest, and costing nothing until something disturbs it.
---@field assemblyMass number # The mass of it and of all that is welded to it.
---@field assemblyCenterOfMass Vector3 # In world space. The part's own centre unless its assembly is loose.
---@field assemblyRoot PartOrCharacter # The anchored part or character that it follows, or else the oldest of its assembly, whose damping, factors, gravityScale and canSleep apply.
---@field networkOwnership "driver"|"auto"|"server" # Whose client predicts it and all that is joined to it: a VehicleSeat's `driver`; with `auto`, failing that, the nearest player; with `server`, nobody. A write ends what `setNetworkOwner` chose.
---@field predictionMode "auto"|"on"|"off" # With `on`, every predicting client simulates it and all that is joined to it. With `off` none does, not even its owner's.
---@field collisionLayers integer # 32 bits. Two parts meet only if each one's layers share a bit with the other's mask.
---@field collisionMask integer # The layers that it meets.
---@field collisionGroup string # The name of a CollisionGroup; an unknown one counts as default.
---@field color Color3|string # For clients to draw.
---@field material string # A name for clients to draw; it has no physical effect.
---@field transparency number # For clients to draw.
---@field touched Signal.Part.touched # It began to touch another part or a character.
---@field touchEnded Signal.Part.touchEnded # That touch ended. The other may have been destroyed.
---@field impact Signal.Part.impact # It struck something solid, or was struck.
local PartMethods = {}

---Changes its assembly's momentum, at the centre of mass or a point in world space.
---@param impulse Vector3
---@param at? Vector3
function PartMethods:applyImpulse(impulse, at) end

---The same for spin.
---@param impulse Vector3
function PartMethods:applyAngularImpulse(impulse) end

---Pushes for one step.
---@param force Vector3
---@param at? Vector3
function PartMethods:applyForce(force, at) end

---Twists for one step.
---@param torque Vector3
function PartMethods:applyTorque(torque) end

---Jumps there: nothing is swept or smoothed. `rotation` is in degrees.
---@param place CFrame|Vector3
---@param rotation? Vector3
function PartMethods:teleport(place, rotation) end

---Ends its sleep.
function PartMethods:wake() end

---Each point at which it now rests or presses on another part, and each character that it bears.
---@return Contact[]
function PartMethods:getContacts() end

---The constraints and movers in the workspace that name it, enabled or not.
---@return Constraint[]
function PartMethods:getConstraints() end

---That player's client predicts its loose assembly and all that is jointed to it, unless another drives it. With nil nobody's does, not even a driver's.
---@param player Player?
function PartMethods:setNetworkOwner(player) end

---Gives it to whichever player is nearest, if one is near.
function PartMethods:setNetworkOwnershipAuto() end

---Who owns it now.
---@return Player?
function PartMethods:getNetworkOwner() end

---A part's `cframe`; for a model that of its `primaryPart`, or else the centre of its bounds.
---@return CFrame
function PartMethods:getPivot() end

---Moves all its parts and characters as one, so that the pivot is there.
---@param place CFrame|Vector3
function PartMethods:pivotTo(place) end

---Writes the `predictionMode` of all its parts.
---@param mode "auto"|"on"|"off"
function PartMethods:setPredictionMode(mode) end

---@class Signal.Part.touched
---@field connect fun(self, handler: fun(other: PartOrCharacter)): Connection
---@field once fun(self, handler: fun(other: PartOrCharacter)): Connection
---@field wait fun(self): PartOrCharacter

---@class Signal.Part.touchEnded
---@field connect fun(self, handler: fun(other: PartOrCharacter)): Connection
---@field once fun(self, handler: fun(other: PartOrCharacter)): Connection
---@field wait fun(self): PartOrCharacter

---@class Signal.Part.impact
---@field connect fun(self, handler: fun(impact: Impact)): Connection
---@field once fun(self, handler: fun(impact: Impact)): Connection
---@field wait fun(self): Impact

---@class PartProperties: InstanceProperties
---@field shape? "box"|"sphere"|"cylinder"|"capsule"|"cone"|"wedge"
---@field size? Vector3
---@field position? Vector3
---@field orientation? number[]
---@field rotation? Vector3
---@field cframe? CFrame
---@field anchored? boolean
---@field kinematic? boolean
---@field canCollide? boolean
---@field canTouch? boolean
---@field canQuery? boolean
---@field climbable? boolean
---@field water? boolean
---@field density? number
---@field mass? number
---@field massless? boolean
---@field friction? number
---@field restitution? number
---@field frictionCombine? "average"|"min"|"multiply"|"max"
---@field restitutionCombine? "average"|"min"|"multiply"|"max"
---@field frictionWeight? number
---@field restitutionWeight? number
---@field rollingFriction? number
---@field surfaceVelocity? Vector3
---@field linearDamping? number
---@field angularDamping? number
---@field linearFactor? Vector3
---@field angularFactor? Vector3
---@field gravityScale? number
---@field canSleep? boolean
---@field velocity? Vector3
---@field angularVelocity? Vector3
---@field networkOwnership? "driver"|"auto"|"server"
---@field predictionMode? "auto"|"on"|"off"
---@field collisionLayers? integer
---@field collisionMask? integer
---@field collisionGroup? string
---@field color? Color3|string
---@field material? string
---@field transparency? number

---A Part that is drawn, and may collide, as a mesh.
---@class MeshPart: Part
---@field mesh string # The name of the asset that clients draw. The web address serves it if it is a glTF file of the project.
---@field collisionMesh string # An OBJ file, which is stretched to fill its size.
---@field collisionFidelity "box"|"hull"|"mesh"|"decomposed" # Collide as its box, as a convex hull of each object in the file, as its triangles while anchored, or as hulls that follow its hollows.
---@field collisionPrecision number # How closely a decomposition follows the mesh. More takes more hulls.
---@field collisionData string # What clients fetch in place of `collisionMesh`, if that was decomposed or reloaded.

---@class MeshPartProperties: PartProperties
---@field mesh? string
---@field collisionMesh? string
---@field collisionFidelity? "box"|"hull"|"mesh"|"decomposed"
---@field collisionPrecision? number

---Ground shaped by a height map, solid below its surface. Its size starts at [256, 32, 256], or [64, 8, 64] in meters.
---@class Terrain: Part
---@field resolution integer # Grid points along each side, 2 to 1025. Changing it resamples the ground.
---@field heights number[] # resolution² heights above its position, X fastest from the -X -Z corner; empty for level ground.
---@field materials number[] # For each point, 0 for its own material, or 1 to 6 for grass, sand, rock, snow, mud, ice; empty if unpainted.
---@field heightMap string # A PNG, .r16 or .raw file that gives its heights: black is 0, and white is size.y.
---@field materialMap string # A PNG file that paints it: green, yellow, grey, white, red and blue for the six materials.
local TerrainMethods = {}

---The Y of the ground; nil beyond its border.
---@param x number
---@param z number
---@return number?
function TerrainMethods:getHeight(x, z) end

---@class Options.sculpt
---@field x number
---@field z number
---@field radius number
---@field strength? number
---@field mode? string
---@field [string] "no such option"

---`mode` is raise or lower, by `strength` (1) at the centre; or smooth or flatten, by that share.
---@param brush Options.sculpt
function TerrainMethods:sculpt(brush) end

---@class Options.paint
---@field x number
---@field z number
---@field radius number
---@field material string
---@field [string] "no such option"

---With grass, sand, rock, snow, mud or ice.
---@param brush Options.paint
function TerrainMethods:paint(brush) end

---@class Options.generate
---@field seed? integer
---@field hilliness? number
---@field [string] "no such option"

---Hills up to `hilliness` (0.5) times `size.y`. A seed always gives the same ones.
---@param options? Options.generate
function TerrainMethods:generate(options) end

---@class TerrainProperties: PartProperties
---@field resolution? integer
---@field heights? number[]
---@field materials? number[]

---Declares the group of its name, which parts join by their collisionGroup.
---@class CollisionGroup: Instance
---@field ignores string[] # The groups that its parts pass through without a touch. One side is enough, and it may name itself.

---@class CollisionGroupProperties: InstanceProperties
---@field ignores? string[]

---A point and axes on the part that is its parent, for constraints to act at.
---@class Attachment: Instance
---@field position Vector3 # Its offset from its part's centre, along that part's axes.
---@field orientation number[] # Its rotation within its part, as a quaternion.
---@field rotation Vector3 # The same in degrees.
---@field axis Vector3 # Its own Y in its part's axes. As attachment0 it gives a constraint this axis.
---@field cframe CFrame # Position and rotation together.
---@field worldPosition Vector3 # Where it is in world space.
---@field worldAxis Vector3 # Its axis in world space.

---@class AttachmentProperties: InstanceProperties
---@field position? Vector3
---@field orientation? number[]
---@field rotation? Vector3
---@field axis? Vector3
---@field cframe? CFrame

---Joins two parts, or moves one.
---@class Constraint: Instance
---@field part0 PartOrCharacter # The first part. A mover acts on it, and takes its parent if this is not set.
---@field part1 PartOrCharacter # The second part.
---@field enabled boolean # Off, it does nothing. Breaking turns it off.
---@field active boolean # Whether it is enabled, and it and its parts are under workspace.
---@field broke Signal.Constraint.broke # It passed its `breakForce` or `breakTorque`, and is no longer enabled.

---@class Signal.Constraint.broke
---@field connect fun(self, handler: fun()): Connection
---@field once fun(self, handler: fun()): Connection
---@field wait fun(self)

---@class ConstraintProperties: InstanceProperties
---@field part0? (Part|Character)?
---@field part1? (Part|Character)?
---@field enabled? boolean

---A constraint that acts at a point of each part.
---@class PivotConstraint: Constraint
---@field pivot0 Vector3 # Where it acts on part0: an offset from that part's centre, along its axes.
---@field pivot1 Vector3 # The same on part1.
---@field attachment0 Attachment # Stands in for part0, pivot0 and axis.
---@field attachment1 Attachment # Stands in for part1 and pivot1.

---@class PivotConstraintProperties: ConstraintProperties
---@field pivot0? Vector3
---@field pivot1? Vector3
---@field attachment0? Attachment?
---@field attachment1? Attachment?

---A constraint that the solver holds. It reports its load, and can break.
---@class JointConstraint: PivotConstraint
---@field breakForce number # It breaks if its force over a tick passes this; 0 is never.
---@field breakTorque number # It breaks if its torque over a tick passes this; 0 is never.
---@field force number # The size of the force that it carried in the last tick that it was awake.
---@field torque number # The size of the torque that it carried then.

---@class JointConstraintProperties: PivotConstraintProperties
---@field breakForce? number
---@field breakTorque? number

---Makes two parts one rigid body, as they lie at the set-up.
---@class WeldConstraint: Constraint
---@field breakForce number # It breaks if its force over a tick passes this; 0 is never.
---@field breakTorque number # It breaks if its torque over a tick passes this; 0 is never.
---@field force number # The size of the force that it carried in the last tick that it was awake.
---@field torque number # The size of the torque that it carried then.

---@class WeldConstraintProperties: ConstraintProperties
---@field breakForce? number
---@field breakTorque? number

---Lets two parts pass through each other. They still touch.
---@class NoCollisionConstraint: Constraint

---@class NoCollisionConstraintProperties: ConstraintProperties

---Holds two pivots together, and lets part1 turn about one axis.
---@class HingeConstraint: JointConstraint
---@field axis Vector3 # What it turns about, in part0's axes.
---@field limitsEnabled boolean # Keeps its angle between lowerAngle and upperAngle, which may span several turns.
---@field lowerAngle number # In degrees.
---@field upperAngle number # In degrees.
---@field motorEnabled boolean # Turns part1 at angularVelocity.
---@field angularVelocity number # The motor's goal, in radians a second.
---@field motorMaxTorque number # The most torque that the motor or the servo uses.
---@field servoEnabled boolean # Turns part1 to targetAngle and holds it there. It wins over the motor.
---@field targetAngle number # The servo's goal, in degrees.
---@field servoSpeed number # The fastest that the servo turns, in radians a second.
---@field currentAngle number # Degrees that part1 has turned counter-clockwise since the set-up, counted on past a whole turn.
---@field frictionTorque number # The torque that it takes to turn it. With -1: a little if it has limits and both parts are loose.
---@field seat VehicleSeat # The VehicleSeat whose throttle and steer move the goals of its motors and servos.
---@field throttleGain number # What its seat's full throttle adds to the servo's targetAngle, or else the motor's angularVelocity.
---@field steerGain number # What its seat's full steer to the right adds to the same.

---@class HingeConstraintProperties: JointConstraintProperties
---@field axis? Vector3
---@field limitsEnabled? boolean
---@field lowerAngle? number
---@field upperAngle? number
---@field motorEnabled? boolean
---@field angularVelocity? number
---@field motorMaxTorque? number
---@field servoEnabled? boolean
---@field targetAngle? number
---@field servoSpeed? number
---@field frictionTorque? number
---@field seat? VehicleSeat?
---@field throttleGain? number
---@field steerGain? number

---Pulls and pushes two pivots toward its rest length.
---@class SpringConstraint: JointConstraint
---@field restLength number # The length at which it neither pulls nor pushes.
---@field stiffness number # Force for each unit of stretch.
---@field damping number # Force for each unit of the speed at which it stretches.
---@field limitsEnabled boolean # Keeps its length between minLength and maxLength.
---@field minLength number # The shortest that its limits let it be.
---@field maxLength number # The longest that its limits let it be.
---@field currentLength number # The distance between its pivots.

---@class SpringConstraintProperties: JointConstraintProperties
---@field restLength? number
---@field stiffness? number
---@field damping? number
---@field limitsEnabled? boolean
---@field minLength? number
---@field maxLength? number

---Keeps two pivots within its length of each other.
---@class RopeConstraint: JointConstraint
---@field length number # The furthest apart that its pivots can get.
---@field currentLength number # The distance between its pivots.

---@class RopeConstraintProperties: JointConstraintProperties
---@field length? number

---Keeps two pivots a fixed distance apart.
---@class RodConstraint: JointConstraint
---@field length number # The distance that it keeps. Until it is set, that between its pivots at the set-up.
---@field currentLength number # The distance between its pivots.

---@class RodConstraintProperties: JointConstraintProperties
---@field length? number

---Holds two pivots together, and lets part1 turn any way.
---@class BallSocketConstraint: JointConstraint
---@field axis Vector3 # The middle of its cone, and what it twists about, in part0's axes.
---@field limitsEnabled boolean # Keeps part1's swing within a cone.
---@field upperAngle number # Degrees from the axis to the cone.
---@field twistLimitsEnabled boolean # Keeps its twist between twistLowerAngle and twistUpperAngle.
---@field twistLowerAngle number # In degrees.
---@field twistUpperAngle number # In degrees.
---@field frictionTorque number # The torque that it takes to turn it. With -1: a little if it has limits and both parts are loose.
---@field currentAngle number # Degrees that part1 has swung away from the axis.

---@class BallSocketConstraintProperties: JointConstraintProperties
---@field axis? Vector3
---@field limitsEnabled? boolean
---@field upperAngle? number
---@field twistLimitsEnabled? boolean
---@field twistLowerAngle? number
---@field twistUpperAngle? number
---@field frictionTorque? number

---Lets part1 slide along one axis, without turning.
---@class PrismaticConstraint: JointConstraint
---@field axis Vector3 # What it slides along, in part0's axes.
---@field limitsEnabled boolean # Keeps currentLength between lowerLimit and upperLimit.
---@field lowerLimit number # A distance along the axis.
---@field upperLimit number # A distance along the axis.
---@field motorEnabled boolean # Slides part1 at speed.
---@field speed number # The motor's goal, in units a second.
---@field motorMaxForce number # The most force that the motor or the servo uses.
---@field servoEnabled boolean # Slides part1 to targetPosition and holds it there. It wins over the motor.
---@field targetPosition number # The servo's goal for currentLength.
---@field servoSpeed number # The fastest that the servo slides, in units a second.
---@field currentLength number # How far pivot1 is from pivot0 along the axis.
---@field seat VehicleSeat # The VehicleSeat whose throttle and steer move the goals of its motors and servos.
---@field throttleGain number # What its seat's full throttle adds to the servo's targetPosition, or else the motor's speed.
---@field steerGain number # What its seat's full steer to the right adds to the same.

---@class PrismaticConstraintProperties: JointConstraintProperties
---@field axis? Vector3
---@field limitsEnabled? boolean
---@field lowerLimit? number
---@field upperLimit? number
---@field motorEnabled? boolean
---@field speed? number
---@field motorMaxForce? number
---@field servoEnabled? boolean
---@field targetPosition? number
---@field servoSpeed? number
---@field seat? VehicleSeat?
---@field throttleGain? number
---@field steerGain? number

---Lets part1 slide and spin, each with its own limits, motor and servo.
---@class CylindricalConstraint: JointConstraint
---@field axis Vector3 # What it slides along, in part0's axes.
---@field spinAxis Vector3 # What it spins about, in part0's axes: zeros for the axis itself, or a direction across it, as a sprung wheel's axle.
---@field limitsEnabled boolean # Keeps currentLength between lowerLimit and upperLimit.
---@field lowerLimit number # A distance along the axis.
---@field upperLimit number # A distance along the axis.
---@field motorEnabled boolean # Slides part1 at speed.
---@field speed number # The motor's goal, in units a second.
---@field motorMaxForce number # The most force that the motor or the servo uses.
---@field servoEnabled boolean # Slides part1 to targetPosition and holds it there. It wins over the motor.
---@field targetPosition number # The servo's goal for currentLength.
---@field servoSpeed number # The fastest that the servo slides, in units a second.
---@field currentLength number # How far pivot1 is from pivot0 along the axis.
---@field angularLimitsEnabled boolean # Keeps its angle between lowerAngle and upperAngle, which may span several turns.
---@field lowerAngle number # In degrees.
---@field upperAngle number # In degrees.
---@field angularMotorEnabled boolean # Turns part1 at angularVelocity.
---@field angularVelocity number # The motor's goal, in radians a second.
---@field motorMaxTorque number # The most torque that the motor or the servo uses.
---@field angularServoEnabled boolean # Turns part1 to targetAngle and holds it there. It wins over the motor.
---@field targetAngle number # The servo's goal, in degrees.
---@field angularServoSpeed number # The fastest that the servo turns, in radians a second.
---@field currentAngle number # Degrees that part1 has turned counter-clockwise since the set-up, counted on past a whole turn.
---@field seat VehicleSeat # The VehicleSeat whose throttle and steer move the goals of its motors and servos.
---@field throttleGain number # What its seat's full throttle adds to the servo's targetPosition, or else the motor's speed.
---@field steerGain number # What its seat's full steer to the right adds to the same.
---@field angularThrottleGain number # What its seat's full throttle adds to the servo's targetAngle, or else the motor's angularVelocity.
---@field angularSteerGain number # What its seat's full steer to the right adds to the same.

---@class CylindricalConstraintProperties: JointConstraintProperties
---@field axis? Vector3
---@field spinAxis? Vector3
---@field limitsEnabled? boolean
---@field lowerLimit? number
---@field upperLimit? number
---@field motorEnabled? boolean
---@field speed? number
---@field motorMaxForce? number
---@field servoEnabled? boolean
---@field targetPosition? number
---@field servoSpeed? number
---@field angularLimitsEnabled? boolean
---@field lowerAngle? number
---@field upperAngle? number
---@field angularMotorEnabled? boolean
---@field angularVelocity? number
---@field motorMaxTorque? number
---@field angularServoEnabled? boolean
---@field targetAngle? number
---@field angularServoSpeed? number
---@field seat? VehicleSeat?
---@field throttleGain? number
---@field steerGain? number
---@field angularThrottleGain? number
---@field angularSteerGain? number

---Holds two pivots together, lets the shafts bend, and passes spin from one to the other.
---@class UniversalConstraint: JointConstraint
---@field axis Vector3 # The line of both shafts at the set-up, in part0's axes.
---@field limitsEnabled boolean # Keeps the bend within maxAngle.
---@field maxAngle number # In degrees.
---@field frictionTorque number # The torque that it takes to turn it. With -1: a little if it has limits and both parts are loose.
---@field currentAngle number # Degrees that part1 has swung away from the axis.

---@class UniversalConstraintProperties: JointConstraintProperties
---@field axis? Vector3
---@field limitsEnabled? boolean
---@field maxAngle? number
---@field frictionTorque? number

---Holds two bodies as one: attachment on attachment, pivot on pivot, or without either as they lie.
---@class RigidConstraint: JointConstraint

---@class RigidConstraintProperties: JointConstraintProperties

---Holds the velocity of part0's assembly at its centre of mass, relative to part1 if there is one.
---@class LinearVelocity: JointConstraint
---@field velocityConstraintMode "vector"|"plane"|"line" # Whether it holds all of the velocity, that in a plane, or that along a line.
---@field vectorVelocity Vector3 # The goal in vector mode.
---@field primaryTangentAxis Vector3 # The plane's first axis.
---@field secondaryTangentAxis Vector3 # The plane's second axis.
---@field planeVelocity Vector3 # The goal in plane mode: x along the first axis and y along the second.
---@field lineDirection Vector3 # The line's direction.
---@field lineVelocity number # The goal in line mode.
---@field maxForce number # The most force that it uses.
---@field relativeTo "world"|"attachment0"|"attachment1" # Whose axes its vectors are in. Without that attachment, those of part0 or part1.
---@field reactionForceEnabled boolean # Whether part1 feels the opposite force.

---@class LinearVelocityProperties: JointConstraintProperties
---@field velocityConstraintMode? "vector"|"plane"|"line"
---@field vectorVelocity? Vector3
---@field primaryTangentAxis? Vector3
---@field secondaryTangentAxis? Vector3
---@field planeVelocity? Vector3
---@field lineDirection? Vector3
---@field lineVelocity? number
---@field maxForce? number
---@field relativeTo? "world"|"attachment0"|"attachment1"
---@field reactionForceEnabled? boolean

---Holds the spin of part0's assembly, relative to part1 if there is one.
---@class AngularVelocity: JointConstraint
---@field angularVelocity Vector3 # The goal, in radians a second.
---@field maxTorque number # The most torque that it uses.
---@field relativeTo "world"|"attachment0"|"attachment1" # Whose axes its vectors are in. Without that attachment, those of part0 or part1.
---@field reactionTorqueEnabled boolean # Whether part1 feels the opposite torque.

---@class AngularVelocityProperties: JointConstraintProperties
---@field angularVelocity? Vector3
---@field maxTorque? number
---@field relativeTo? "world"|"attachment0"|"attachment1"
---@field reactionTorqueEnabled? boolean

---Draws pivot0 to a fixed position, or to pivot1 on part1.
---@class AlignPosition: JointConstraint
---@field position Vector3 # The goal in world space, unless there is a part1.
---@field responsiveness number # Its speed for each unit still to go, so the gap shrinks as e^(-responsiveness × seconds).
---@field maxForce number # The most force that it uses.
---@field maxVelocity number # The fastest that it closes the gap.
---@field applyAtCenterOfMass boolean # Acts at the centre of mass of part0's assembly, not at pivot0, and so turns nothing.
---@field reactionForceEnabled boolean # Whether part1 feels the opposite force.

---@class AlignPositionProperties: JointConstraintProperties
---@field position? Vector3
---@field responsiveness? number
---@field maxForce? number
---@field maxVelocity? number
---@field applyAtCenterOfMass? boolean
---@field reactionForceEnabled? boolean

---Turns part0 to a fixed goal, as part1 is turned, or to look at a point.
---@class AlignOrientation: JointConstraint
---@field alignType "allAxes"|"primaryAxisParallel"|"primaryAxisLookAt" # Whether it matches the goal whole, matches only its primary axis, or points that axis at a target.
---@field orientation number[] # The goal as a quaternion, unless there is a part1.
---@field rotation Vector3 # The same goal in degrees, as a Part's rotation.
---@field primaryAxis Vector3 # In the axes of part0, or of attachment0.
---@field lookAtPosition Vector3 # The target in world space, unless there is a part1.
---@field responsiveness number # Its speed for each unit still to go, so the gap shrinks as e^(-responsiveness × seconds).
---@field maxTorque number # The most torque that it uses.
---@field maxAngularVelocity number # The fastest that it turns, in radians a second.
---@field reactionTorqueEnabled boolean # Whether part1 feels the opposite torque.

---@class AlignOrientationProperties: JointConstraintProperties
---@field alignType? "allAxes"|"primaryAxisParallel"|"primaryAxisLookAt"
---@field orientation? number[]
---@field rotation? Vector3
---@field primaryAxis? Vector3
---@field lookAtPosition? Vector3
---@field responsiveness? number
---@field maxTorque? number
---@field maxAngularVelocity? number
---@field reactionTorqueEnabled? boolean

---Pushes part0 with a steady force.
---@class VectorForce: PivotConstraint
---@field force Vector3 # What it applies.
---@field relativeTo "world"|"attachment0"|"attachment1" # Whose axes its vectors are in. Without that attachment, those of part0 or part1.
---@field applyAtCenterOfMass boolean # Acts at the centre of mass of part0's assembly, not at pivot0, and so turns nothing.

---@class VectorForceProperties: PivotConstraintProperties
---@field force? Vector3
---@field relativeTo? "world"|"attachment0"|"attachment1"
---@field applyAtCenterOfMass? boolean

---Pulls pivot0 toward pivot1.
---@class LineForce: PivotConstraint
---@field magnitude number # The size of its pull; below 0 it pushes.
---@field inverseSquareLaw boolean # Divides the force by the square of the distance.
---@field maxForce number # The most force that it uses.
---@field applyAtCenterOfMass boolean # Acts at the centre of mass of part0's assembly, not at pivot0, and so turns nothing.
---@field reactionForceEnabled boolean # Whether part1 feels the opposite force.

---@class LineForceProperties: PivotConstraintProperties
---@field magnitude? number
---@field inverseSquareLaw? boolean
---@field maxForce? number
---@field applyAtCenterOfMass? boolean
---@field reactionForceEnabled? boolean

---Turns part0 with a steady torque.
---@class Torque: PivotConstraint
---@field torque Vector3 # What it applies.
---@field relativeTo "world"|"attachment0"|"attachment1" # Whose axes its vectors are in. Without that attachment, those of part0 or part1.

---@class TorqueProperties: PivotConstraintProperties
---@field torque? Vector3
---@field relativeTo? "world"|"attachment0"|"attachment1"

---Holds Lua code.
---@class LuaSource: Instance
---@field file string # The Lua file, relative to the world file and inside its folder.
---@field source string # The Lua text, in place of `file`. Writing it starts the script again.

---@class LuaSourceProperties: InstanceProperties
---@field source? string

---Runs while it is under `workspace`.
---@class Script: LuaSource
---@field enabled boolean # Turning it off ends the script; turning it on starts it from the top.

---@class ScriptProperties: LuaSourceProperties
---@field enabled? boolean

---Runs once, at the first `require`, and gives every script the value that it returns. Clients get it, source and all, only if it is `shared`; it then starts by itself.
---@class ModuleScript: LuaSource

---@class ModuleScriptProperties: LuaSourceProperties

---Carries messages between scripts and the clients that can see it.
---@class RemoteEvent: Instance
---@field reliable boolean # On, every message arrives once, in order with changes to the tree. Off, one may be lost.
---@field received Signal.RemoteEvent.received # A player's client sent these values. Trust none of them.
local RemoteEventMethods = {}

---To one player. Values are nil, booleans, numbers, strings, Vector3s, CFrames, Color3s, instances and tables of these.
---@param player Player
---@param ... any
function RemoteEventMethods:send(player, ...) end

---To all players and spectators.
---@param ... any
function RemoteEventMethods:broadcast(...) end

---@class Signal.RemoteEvent.received
---@field connect fun(self, handler: fun(player: Player, ...: any)): Connection
---@field once fun(self, handler: fun(player: Player, ...: any)): Connection
---@field wait fun(self): Player, ...

---@class RemoteEventProperties: InstanceProperties
---@field reliable? boolean

---Holds a Player for everyone who is playing.
---@class Players: Instance
---@field sharedAttributes string[] # The names of those attributes of each Player that every client is sent.
---@field localPlayer Player # In a LocalScript: whose device this is.
---@field joining Signal.Players.joining # Someone asks to join, and has been sent nothing. They get in once every handler has ended without refusing or failing.
---@field spawned Signal.Players.spawned # They have a new character.
---@field playerAdded Signal.Players.playerAdded # Someone has joined.
---@field playerRemoving Signal.Players.playerRemoving # Someone is leaving; the Player is destroyed right after.
local PlayersMethods = {}

---In the order that they joined in.
---@return Player[]
function PlayersMethods:getPlayers() end

---Those under `workspace`.
---@return Team[]
function PlayersMethods:getTeams() end

---Nil for anything but a player's character.
---@param character Instance?
---@return Player?
function PlayersMethods:getPlayerFromCharacter(character) end

---@class Options.ban
---@field seconds? number
---@field reason? string
---@field [string] "no such option"

---Drops and refuses that user on every server of the database, and sleeps until that is stored. Without `seconds` it is for ever.
---@param userId integer
---@param options? Options.ban
function PlayersMethods:ban(userId, options) end

---Sleeps until that is stored. Returns whether they were banned.
---@param userId integer
---@return boolean
function PlayersMethods:unban(userId) end

---@class Signal.Players.joining
---@field connect fun(self, handler: fun(request: JoinRequest)): Connection
---@field once fun(self, handler: fun(request: JoinRequest)): Connection
---@field wait fun(self): JoinRequest

---@class Signal.Players.spawned
---@field connect fun(self, handler: fun(player: Player)): Connection
---@field once fun(self, handler: fun(player: Player)): Connection
---@field wait fun(self): Player

---@class Signal.Players.playerAdded
---@field connect fun(self, handler: fun(player: Player)): Connection
---@field once fun(self, handler: fun(player: Player)): Connection
---@field wait fun(self): Player

---@class Signal.Players.playerRemoving
---@field connect fun(self, handler: fun(player: Player)): Connection
---@field once fun(self, handler: fun(player: Player)): Connection
---@field wait fun(self): Player

---@class PlayersProperties: InstanceProperties
---@field sharedAttributes? string[]

---Someone who has joined to play. It is destroyed when they leave.
---@class Player: Instance
---@field userId integer # Tells players apart, whatever their names. Without a token it is negative, and unless they are a guest, new at each join.
---@field character Character # Nil without one. Each respawn makes a new one.
---@field team Team # Nil without one. It decides where they next spawn.
---@field respawnLocation Part # The part that they respawn on, in place of the next SpawnLocation.
---@field ping number # Their round trip in seconds.
---@field look Vector3 # The unit direction that they look in.
---@field cameraPosition Vector3 # Where their client says that its camera is, which may be anywhere; without one, their character's centre.
---@field fieldOfView number # Their camera's, in degrees from bottom to top; 0 until their client tells of it.
---@field viewportSize Vector3 # The width and height of their view in pixels, as X and Y.
---@field backpack Backpack # The Tools that they have and do not hold. Each spawn empties it.
---@field data table # What they keep from one visit to the next. It is saved by itself.
---@field keepsData boolean # Whether their data is stored: they have a token, or are a guest.
---@field claims table # A copy of those in their token; empty without any.
---@field actionBegan Signal.Player.actionBegan # The action left 0.
---@field actionEnded Signal.Player.actionEnded # It returned to 0.
local PlayerMethods = {}

---0 if it is not held; 1 for a button; -1 to 1 for an axis.
---@param name string
---@return number
function PlayerMethods:getAction(name) end

---Saves their data and that of the others, all or none, and sleeps until it is durable. False if none of them has a lasting identity.
---@param ... Player
---@return boolean
function PlayerMethods:saveData(...) end

---They leave at the end of the tick, and join that server once their data is released. A table gives its `game` and `web` addresses.
---@param address string|{game?: string, web?: string}
---@param token? string
function PlayerMethods:sendTo(address, token) end

---Replaces their character at once.
---@return Character
function PlayerMethods:respawn() end

---Disconnects them at the end of the tick, and tells them why.
---@param reason? string
function PlayerMethods:kick(reason) end

---@class Signal.Player.actionBegan
---@field connect fun(self, handler: fun(name: string)): Connection
---@field once fun(self, handler: fun(name: string)): Connection
---@field wait fun(self): string

---@class Signal.Player.actionEnded
---@field connect fun(self, handler: fun(name: string)): Connection
---@field once fun(self, handler: fun(name: string)): Connection
---@field wait fun(self): string

---@class PlayerProperties: InstanceProperties
---@field team? Team?
---@field respawnLocation? Part?

---How a character moves and lives.
---@class CharacterSettings: Instance
---@field height number # Of its capsule, both ends included.
---@field radius number # Of its capsule; at most half the height counts.
---@field mass number # What it weighs on loose parts, and meets blows with. With 0, loose parts pass through it.
---@field walkSpeed number # Measured level, also on a slope.
---@field jumpPower number # Its speed at take-off.
---@field gravityScale number # Multiplies gravity.
---@field sprintMultiplier number # Of its speed while sprinting.
---@field sneakMultiplier number # Of its speed while sneaking.
---@field stepHeight number # The highest ledge that it walks up or down.
---@field slopeLimit number # The steepest slope that it stands on, in degrees.
---@field coyoteTime number # Seconds after leaving the ground in which it can still jump.
---@field jumpBuffer number # Seconds for which a jump waits for the ground.
---@field groundAcceleration number # How fast it gains speed on foot, and changes it swimming or flying.
---@field groundDeceleration number # How fast it loses speed on foot.
---@field airSpeed number # The level speed that steering in the air can reach.
---@field airAcceleration number # How fast it steers in the air.
---@field airDrag number # The share left after a second in the air of level speed that it does not steer for.
---@field fallDrag number # The share of its falling speed left after a second.
---@field climbSpeed number # On a `climbable` part.
---@field swimSpeed number # In a `water` part.
---@field flySpeed number # In the state flying.
---@field pushForce number # On loose parts in its way; 0 is off.
---@field followSlopes boolean # It stays on the ground down slopes and steps.
---@field autoRotate boolean # It turns to face the way it goes.
---@field collideWithCharacters boolean # Two characters block each other if either has this.
---@field collisionGroup string # As a Part's.
---@field collisionLayers integer # As a Part's.
---@field collisionMask integer # As a Part's.
---@field movement "server"|"client" # Who moves a player's character. With `client`, the server checks each position that the client reports.
---@field maxHealth number # The most health that it can have.
---@field health number # At 0 it dies, and then stays at 0. No ForceField stops a write.
---@field healthRegen number # Health that it gains each second.
---@field respawnTime number # Seconds from its death until its player gets a new one.
---@field rigged boolean # It has animated limbs, which rays and casts hit in place of its capsule.
---@field rigTemplate Model # A Model of parts and Motor6Ds that gives it its limbs. Nil is the default rig.

---@class CharacterSettingsProperties: InstanceProperties
---@field height? number
---@field radius? number
---@field mass? number
---@field walkSpeed? number
---@field jumpPower? number
---@field gravityScale? number
---@field sprintMultiplier? number
---@field sneakMultiplier? number
---@field stepHeight? number
---@field slopeLimit? number
---@field coyoteTime? number
---@field jumpBuffer? number
---@field groundAcceleration? number
---@field groundDeceleration? number
---@field airSpeed? number
---@field airAcceleration? number
---@field airDrag? number
---@field fallDrag? number
---@field climbSpeed? number
---@field swimSpeed? number
---@field flySpeed? number
---@field pushForce? number
---@field followSlopes? boolean
---@field autoRotate? boolean
---@field collideWithCharacters? boolean
---@field collisionGroup? string
---@field collisionLayers? integer
---@field collisionMask? integer
---@field movement? "server"|"client"
---@field maxHealth? number
---@field health? number
---@field healthRegen? number
---@field respawnTime? number
---@field rigged? boolean
---@field rigTemplate? Model?

---What each new character starts with: `starterPlayer` in a world file.
---@class StarterPlayer: CharacterSettings
---@field autoSpawn boolean # Off, a player gets a character only from `respawn`.
---@field starterPack AnyInstance # At each spawn, the player's backpack gets a copy of each child of this.

---@class StarterPlayerProperties: CharacterSettingsProperties
---@field autoSpawn? boolean
---@field starterPack? Instance?

---An upright capsule that walks, steered by a player or a script. It is no Part.
---@class Character: CharacterSettings
---@field position Vector3 # The centre of its capsule. A write teleports it.
---@field facing Vector3 # The level direction that it faces.
---@field cframe CFrame # Position and facing together.
---@field velocity Vector3 # In world space, with that of what carries it.
---@field grounded boolean # It stands on something.
---@field state "standing"|"running"|"jumping"|"falling"|"climbing"|"swimming"|"flying"|"seated"|"platformStanding"|"dead" # What it is doing.
---@field mode string # For clients to animate: its state, but onFoot for the first four, which its motion shows.
---@field moveDirection Vector3 # Where it is being steered, up to length 1.
---@field floorPart Part # What it stands on.
---@field floorMaterial string # The material that it stands on, or air.
---@field seatPart Seat # What it sits on.
---@field sit boolean # It is seated. Writing false stands it up, and true sits it down where it is.
---@field platformStand boolean # It takes no input, but still falls and is carried.
---@field jump boolean # Writing true presses jump for the next tick.
---@field userId integer # Its player's, or 0.
---@field gait "idle"|"walk"|"run"|"jump"|"fall"|"climb"|"swim"|"sit"|"dead" # The default track that its rig plays. It stays idle unless it is `rigged`.
---@field tool Tool # The Tool that it holds.
---@field ragdollBody Ragdoll # The Model of its loose limbs, from `ragdoll` until `getUp`.
---@field animator Animator # Plays tracks on its rig. The server makes it when first asked.
---@field died Signal.Character.died # Its health reached 0.
---@field damaged Signal.Character.damaged # `takeDamage` hurt it.
---@field freeFalling Signal.Character.freeFalling # It began or ceased to fall.
---@field seated Signal.Character.seated # It sat down or stood up.
---@field stateChanged Signal.Character.stateChanged # It entered another state.
---@field arrived Signal.Character.arrived # It got there or gave up: `moveTo` after 3 s without getting nearer, and `walkTo` or `follow` for the reason `noWay`, `stuck`, `lost` or `dead`.
---@field pulledBack Signal.Character.pulledBack # Its client reported a position that `speed`, `flight` or a `wall` rules out, and it was put back.
---@field impact Signal.Character.impact # A loose part struck it.
---@field touched Signal.Character.touched # It began to touch a part or another character.
---@field touchEnded Signal.Character.touchEnded # That touch ended.
local CharacterMethods = {}

---Puts its centre there, at rest.
---@param place CFrame|Vector3
function CharacterMethods:teleport(place) end

---Adds to its velocity, whatever its mass.
---@param change Vector3
function CharacterMethods:applyImpulse(change) end

---An upward one lifts it off the ground.
---@param velocity Vector3
function CharacterMethods:setVelocity(velocity) end

---Enters jumping, flying, seated, platformStanding or dead; any other state ends those. False if it is dead, or the state is turned off.
---@param state string
---@return boolean
function CharacterMethods:changeState(state) end

---Turns a state off or on.
---@param state string
---@param enabled boolean
function CharacterMethods:setStateEnabled(state, enabled) end

---Whether it may enter the state.
---@param state string
---@return boolean
function CharacterMethods:getStateEnabled(state) end

---Lowers its health. False if it is dead or has a ForceField.
---@param amount number
---@return boolean
function CharacterMethods:takeDamage(amount) end

---Steers it, in place of its player, until `move(Vector3.zero)`. Relative to the look, -Z is ahead.
---@param direction Vector3
---@param relativeToLook? boolean
function CharacterMethods:move(direction, relativeToLook) end

---Walks straight there, and fires `arrived`.
---@param place CFrame|Vector3
function CharacterMethods:moveTo(place) end

---Finds a way there, walks it, and fires `arrived`.
---@param place CFrame|Vector3
function CharacterMethods:walkTo(place) end

---Keeps finding a way to within `distance` of the target, until it has another order.
---@param target Character|Part
---@param distance? number
function CharacterMethods:follow(target, distance) end

---Puts it into its hand, in place of any other.
---@param tool Tool
function CharacterMethods:equip(tool) end

---Puts what it holds into its player's backpack. Without a player it drops it.
function CharacterMethods:unequip() end

---Lets go of what it holds, which then lies in `workspace`.
---@return Tool?
function CharacterMethods:dropTool() end

---Where that limb of its rig is now.
---@param limb string
---@return CFrame?
function CharacterMethods:getLimbCFrame(limb) end

---Turns its limbs into jointed, loose parts that keep its velocity.
---@return Model
function CharacterMethods:ragdoll() end

---Ends that, and stands it where it lay.
function CharacterMethods:getUp() end

---@class Signal.Character.died
---@field connect fun(self, handler: fun()): Connection
---@field once fun(self, handler: fun()): Connection
---@field wait fun(self)

---@class Signal.Character.damaged
---@field connect fun(self, handler: fun(amount: number)): Connection
---@field once fun(self, handler: fun(amount: number)): Connection
---@field wait fun(self): number

---@class Signal.Character.freeFalling
---@field connect fun(self, handler: fun(active: boolean)): Connection
---@field once fun(self, handler: fun(active: boolean)): Connection
---@field wait fun(self): boolean

---@class Signal.Character.seated
---@field connect fun(self, handler: fun(active: boolean)): Connection
---@field once fun(self, handler: fun(active: boolean)): Connection
---@field wait fun(self): boolean

---@class Signal.Character.stateChanged
---@field connect fun(self, handler: fun(state: string, previous: string)): Connection
---@field once fun(self, handler: fun(state: string, previous: string)): Connection
---@field wait fun(self): string, string

---@class Signal.Character.arrived
---@field connect fun(self, handler: fun(reached: boolean, reason: string?)): Connection
---@field once fun(self, handler: fun(reached: boolean, reason: string?)): Connection
---@field wait fun(self): boolean, string?

---@class Signal.Character.pulledBack
---@field connect fun(self, handler: fun(reason: string, claimed: Vector3)): Connection
---@field once fun(self, handler: fun(reason: string, claimed: Vector3)): Connection
---@field wait fun(self): string, Vector3

---@class Signal.Character.impact
---@field connect fun(self, handler: fun(impact: Impact)): Connection
---@field once fun(self, handler: fun(impact: Impact)): Connection
---@field wait fun(self): Impact

---@class Signal.Character.touched
---@field connect fun(self, handler: fun(other: PartOrCharacter)): Connection
---@field once fun(self, handler: fun(other: PartOrCharacter)): Connection
---@field wait fun(self): PartOrCharacter

---@class Signal.Character.touchEnded
---@field connect fun(self, handler: fun(other: PartOrCharacter)): Connection
---@field once fun(self, handler: fun(other: PartOrCharacter)): Connection
---@field wait fun(self): PartOrCharacter

---@class CharacterProperties: CharacterSettingsProperties
---@field position? Vector3
---@field facing? Vector3
---@field cframe? CFrame
---@field velocity? Vector3
---@field sit? boolean
---@field platformStand? boolean
---@field jump? boolean

---As a child of a Character, it blocks `takeDamage`.
---@class ForceField: Instance

---@class ForceFieldProperties: InstanceProperties

---A character's loose limbs, until it gets up. Clones and saves leave it out, and have the character standing.
---@class Ragdoll: Model

---@class RagdollProperties: ModelProperties

---A character that touches it sits on its top, facing its -Z.
---@class Seat: Part
---@field disabled boolean # Nobody can sit on it, and whoever does stands up.
---@field occupant Character # Who sits on it.
local SeatMethods = {}

---Seats it, and frees any seat that it had. False unless this one is free and enabled, and the character alive and allowed to sit.
---@param character Character
---@return boolean
function SeatMethods:sit(character) end

---@class SeatProperties: PartProperties
---@field disabled? boolean

---A Seat that shows its sitter's throttle and steer, for scripts and for the joints whose `seat` it is.
---@class VehicleSeat: Seat
---@field throttle number # Its sitter's; 1 is forward. It returns to 0 when they leave.
---@field steer number # Its sitter's; 1 is to the right. It returns to 0 when they leave.
---@field maxSpeed number # Stored for scripts.
---@field torque number # Stored for scripts.
---@field turnSpeed number # Stored for scripts.

---@class VehicleSeatProperties: SeatProperties
---@field throttle? number
---@field steer? number
---@field maxSpeed? number
---@field torque? number
---@field turnSpeed? number

---Players' characters appear on its top, facing its -Z. Several take turns.
---@class SpawnLocation: Part
---@field enabled boolean # Off, only players whose `respawnLocation` it is appear on it.
---@field team Team # Its players appear on it, and no others while there is a SpawnLocation without a team.

---@class SpawnLocationProperties: PartProperties
---@field enabled? boolean
---@field team? Team?

---A blast. It goes off in the next step after it comes under `workspace`, and is destroyed 5 ticks later.
---@class Explosion: Instance
---@field position Vector3 # Its centre, in world space.
---@field blastRadius number # How far it reaches. Its pressure and damage fall evenly to 0 there.
---@field blastPressure number # The force at its centre on each unit of area that faces it, for one tick.
---@field breakRadius number # Welds and joints within this distance break, however strong they are.
---@field damage number # What a character at its centre takes, as by `takeDamage`.
---@field blockedByWalls boolean # It does nothing to what is hidden from it behind a solid part.
---@field hit Signal.Explosion.hit # Once for each within `blastRadius`, the nearest first. The distance is to its surface.

---@class Signal.Explosion.hit
---@field connect fun(self, handler: fun(thing: PartOrCharacter, distance: number)): Connection
---@field once fun(self, handler: fun(thing: PartOrCharacter, distance: number)): Connection
---@field wait fun(self): PartOrCharacter, number

---@class ExplosionProperties: InstanceProperties
---@field position? Vector3
---@field blastRadius? number
---@field blastPressure? number
---@field breakRadius? number
---@field damage? number
---@field blockedByWalls? boolean

---Makes two parts one rigid body, with part1 where its offsets and animations put it.
---@class Motor6D: Constraint
---@field c0 CFrame # The joint's place within part0.
---@field c1 CFrame # The joint's place within part1.
---@field transform CFrame # How far the joint is turned and shifted. Animations add to it.
---@field limb string # With a Character as part0: the limb that `c0` is within. Without one it is within the capsule.
---@field breakForce number # It breaks if its force over a tick passes this; 0 is never.
---@field breakTorque number # It breaks if its torque over a tick passes this; 0 is never.
---@field force number # The size of the force that it carried in the last tick that it was awake.
---@field torque number # The size of the torque that it carried then.

---@class Motor6DProperties: ConstraintProperties
---@field c0? CFrame
---@field c1? CFrame
---@field transform? CFrame
---@field limb? string
---@field breakForce? number
---@field breakTorque? number

---Holds an AnimationChannel for each joint that it moves, and any AnimationMarkers. Its name is its id.
---@class Animation: Instance
---@field length number # In seconds. With 0 it ends at its last keyframe or marker.
---@field looped boolean # What its tracks begin with.
---@field priority integer # What its tracks begin with.

---@class AnimationProperties: InstanceProperties
---@field length? number
---@field looped? boolean
---@field priority? integer

---The keyframes of the joint of its name. Between them each number changes evenly.
---@class AnimationChannel: Instance
---@field times number[] # The second of each keyframe, rising.
---@field rotations number[] # Degrees about X, Y and Z for each keyframe, as in a Part's `rotation`.
---@field positions number[] # A shift along X, Y and Z for each keyframe.

---@class AnimationChannelProperties: InstanceProperties
---@field times? number[]
---@field rotations? number[]
---@field positions? number[]

---A named moment of an Animation.
---@class AnimationMarker: Instance
---@field time number # The second at which a track fires `markerReached` with its name.

---@class AnimationMarkerProperties: InstanceProperties
---@field time? number

---Plays tracks on the Motor6Ds below its parent, and on the rig of a Character that is its parent.
---@class Animator: Instance
local AnimatorMethods = {}

---Its track for that Animation, which it makes the first time.
---@param animation Animation
---@return AnimationTrack
function AnimatorMethods:loadAnimation(animation) end

---A loaded one, by its Animation or that one's name.
---@param animation Animation|string
---@return AnimationTrack?
function AnimatorMethods:getTrack(animation) end

---Those that play, but for a character's default ones.
---@return AnimationTrack[]
function AnimatorMethods:getPlayingTracks() end

---@class AnimatorProperties: InstanceProperties

---Plays an Animation on the Animator that is its parent.
---@class AnimationTrack: Instance
---@field animation Animation # What it plays.
---@field looped boolean # It begins again at its end, instead of stopping.
---@field priority integer # On the joints that it moves, it covers tracks with a lower one.
---@field speed number # 0 holds its pose, and below that it runs backward.
---@field weight number # Its share in the pose, once it has faded in.
---@field timePosition number # Seconds into the animation.
---@field isPlaying boolean # A write starts or stops it where it is, without a fade.
---@field length number # Its animation's, in seconds.
---@field playback number[] # Its time, speed and weight as clients are sent them. Scripts use the other members.
---@field markerReached Signal.AnimationTrack.markerReached # It passed an AnimationMarker.
---@field didLoop Signal.AnimationTrack.didLoop # It began again.
---@field stopped Signal.AnimationTrack.stopped # It came to its end, or was stopped.
local AnimationTrackMethods = {}

---Starts it from its beginning, and fades it in over 0.1 s or `fade`.
---@param fade? number
---@param weight? number
---@param speed? number
function AnimationTrackMethods:play(fade, weight, speed) end

---Fades it out.
---@param fade? number
function AnimationTrackMethods:stop(fade) end

---Fades it to that weight.
---@param weight number
---@param fade? number
function AnimationTrackMethods:adjustWeight(weight, fade) end

---@class Signal.AnimationTrack.markerReached
---@field connect fun(self, handler: fun(name: string)): Connection
---@field once fun(self, handler: fun(name: string)): Connection
---@field wait fun(self): string

---@class Signal.AnimationTrack.didLoop
---@field connect fun(self, handler: fun()): Connection
---@field once fun(self, handler: fun()): Connection
---@field wait fun(self)

---@class Signal.AnimationTrack.stopped
---@field connect fun(self, handler: fun()): Connection
---@field once fun(self, handler: fun()): Connection
---@field wait fun(self)

---@class AnimationTrackProperties: InstanceProperties
---@field animation? Animation?
---@field looped? boolean
---@field priority? integer
---@field speed? number
---@field weight? number
---@field timePosition? number
---@field isPlaying? boolean
---@field playback? number[]

---Something to hold and use. It is equipped while its parent is a Character.
---@class Tool: Model
---@field handle Part # The part that the hand holds. Without one it is the child named Handle.
---@field grip CFrame # The hand's place within the handle. Its -Z points ahead.
---@field enabled boolean # Off, it does not fire `activated`.
---@field canBePickedUp boolean # A player who touches it while nobody holds it gets it.
---@field equipped Signal.Tool.equipped # It came into that character's hand.
---@field unequipped Signal.Tool.unequipped # It left the hand.
---@field activated Signal.Tool.activated # Its holder began the action `attack`, and looked that way in the same input.
---@field deactivated Signal.Tool.deactivated # They ended that action, or the tool left their hand.

---@class Signal.Tool.equipped
---@field connect fun(self, handler: fun(character: Character)): Connection
---@field once fun(self, handler: fun(character: Character)): Connection
---@field wait fun(self): Character

---@class Signal.Tool.unequipped
---@field connect fun(self, handler: fun(character: Character?)): Connection
---@field once fun(self, handler: fun(character: Character?)): Connection
---@field wait fun(self): Character?

---@class Signal.Tool.activated
---@field connect fun(self, handler: fun(aim: Vector3, player: Player)): Connection
---@field once fun(self, handler: fun(aim: Vector3, player: Player)): Connection
---@field wait fun(self): Vector3, Player

---@class Signal.Tool.deactivated
---@field connect fun(self, handler: fun(aim: Vector3, player: Player)): Connection
---@field once fun(self, handler: fun(aim: Vector3, player: Player)): Connection
---@field wait fun(self): Vector3, Player

---@class ToolProperties: ModelProperties
---@field handle? Part?
---@field grip? CFrame
---@field enabled? boolean
---@field canBePickedUp? boolean

---Holds a player's Tools, whose scripts run there. It lies in `storage`, and only that player is sent it.
---@class Backpack: Instance

---@class BackpackProperties: InstanceProperties

---Runs on the device of each player who is sent it, while it is under `workspace`. They can read its source.
---@class LocalScript: LuaSource
---@field enabled boolean # As a Script's.

---@class LocalScriptProperties: LuaSourceProperties
---@field enabled? boolean

---Binds keys to the action of its name, while it is under `workspace`. In a Character or a held Tool it is that player's alone.
---@class InputAction: Instance
---@field keys string # Up to 8 names between commas, such as `e, mousebutton2, buttonx`.
---@field label string # What hints and touch buttons say, in place of its name.
---@field enabled boolean # Off, its keys do nothing.
---@field began Signal.InputAction.began # In a LocalScript: its player pressed it. The server has `player.actionBegan`.
---@field ended Signal.InputAction.ended # In a LocalScript: they let go of it.

---@class Signal.InputAction.began
---@field connect fun(self, handler: fun()): Connection
---@field once fun(self, handler: fun()): Connection
---@field wait fun(self)

---@class Signal.InputAction.ended
---@field connect fun(self, handler: fun()): Connection
---@field once fun(self, handler: fun()): Connection
---@field wait fun(self)

---@class InputActionProperties: InstanceProperties
---@field keys? string
---@field label? string
---@field enabled? boolean

---Turns a group of InputActions on and off.
---@class InputContext: Instance
---@field enabled boolean # Off, so are all InputActions in it.

---@class InputContextProperties: InstanceProperties
---@field enabled? boolean

---The player's view: `game.camera` in a LocalScript.
---@class Camera: Instance
---@field scriptable boolean # On, the program draws from `cframe` with `fieldOfView`. Off, it writes those in each frame.
---@field cframe CFrame # It looks along its -Z.
---@field fieldOfView number # Degrees from the bottom of the view to its top.
---@field viewportSize Vector3 # Its width and height in pixels, as X and Y.

---@class CameraProperties: InstanceProperties
---@field scriptable? boolean
---@field cframe? CFrame
---@field fieldOfView? number

---A side that players are on. It counts while it is under `workspace`.
---@class Team: Instance
---@field color Color3|string # For clients to mark its players with.
---@field autoAssign boolean # A newcomer is put in the smallest of the teams that have this.
local TeamMethods = {}

---Those whose `team` it is.
---@return Player[]
function TeamMethods:getPlayers() end

---@class TeamProperties: InstanceProperties
---@field color? Color3|string
---@field autoAssign? boolean

---Lets the players who can see it ask a script something, and get its answer.
---@class RemoteFunction: Instance
---@field timeout number # Seconds after which a call without an answer fails. Its handler goes on.
local RemoteFunctionMethods = {}

---Each call runs `handler(player, ...)`, which may wait, and whose results are the answer. Trust none of the values. It replaces any earlier handler.
---@param handler fun(player: Player, ...: any): any
---@return Connection
function RemoteFunctionMethods:handle(handler) end

---In the handler: fails the call with that reason, and ends the thread.
---@param reason string
function RemoteFunctionMethods:fail(reason) end

---In a LocalScript: sleeps until the server's answer has come. A failure is an error.
---@param ... any
---@return any ...
function RemoteFunctionMethods:call(...) end

---@class RemoteFunctionProperties: InstanceProperties
---@field timeout? number

---All that is simulated.
---@type Workspace
workspace = nil

---Templates and modules.
---@type Storage
storage = nil

---The script or module that this code came from.
---@type LuaSource
script = nil

---In a LocalScript: what the player holds.
---@type Input
input = nil

---The running match.
---@type Game
game = nil

---Who is playing.
---@type Players
Players = nil

---What each new character starts with.
---@type StarterPlayer
StarterPlayer = nil

---The value that the module returns. A string is its path under `storage`, or a file: `lib.x` for `lib/x.lua`.
---@param module ModuleScript|string
---@return any
function require(module) end

---The running match: the global `game`.
---@class Game
---@field isServer boolean # False in a LocalScript, and where a client runs a shared module.
---@field tick integer # The number of steps taken since the server started.
---@field time number # Seconds simulated. On the server it goes on from a save.
---@field resumed boolean # Whether the world came from a save, with all that scripts had built.
---@field allocation { labels: table<string, string>, annotations: table<string, string> }? # What `allocated` fired with; nil until then.
---@field camera Camera # In a LocalScript: the player's view.
---@field frame Signal.Game.frame # In a LocalScript: before each frame is drawn.
---@field stepped Signal.Game.stepped # Before each step.
---@field allocated Signal.Game.allocated # Agones has given this server to a match. It fires once, with the `labels` and `annotations`.
---@field closing Signal.Game.closing # The server has begun to shut down. Players stay until the handlers have ended, or time is up.
local GameMethods = {}

---In a `shared` ModuleScript: calls `step(dt)` before each step, on the server and in predicting clients.
---@param step fun(dt: number)
---@return Connection
function GameMethods:bindToSimulation(step) end

---The wall clock at the start of this tick, in seconds since 1970.
---@return number
function GameMethods:now() end

---@class Options.tween
---@field seconds? number
---@field easing? string
---@field repeats? number
---@field reverses? boolean
---@field [string] "no such option"

---Moves numbers, vectors, CFrames and colours to their goals.
---@param instance Instance
---@param options Options.tween
---@param goals table
---@return Tween
function GameMethods:tween(instance, options, goals) end

---Ends the match after this tick.
function GameMethods:shutdown() end

---@class Signal.Game.frame
---@field connect fun(self, handler: fun(dt: number)): Connection
---@field once fun(self, handler: fun(dt: number)): Connection
---@field wait fun(self): number

---@class Signal.Game.stepped
---@field connect fun(self, handler: fun(dt: number)): Connection
---@field once fun(self, handler: fun(dt: number)): Connection
---@field wait fun(self): number

---@class Signal.Game.allocated
---@field connect fun(self, handler: fun(allocation: { labels: table<string, string>, annotations: table<string, string> })): Connection
---@field once fun(self, handler: fun(allocation: { labels: table<string, string>, annotations: table<string, string> })): Connection
---@field wait fun(self): { labels: table<string, string>, annotations: table<string, string> }

---@class Signal.Game.closing
---@field connect fun(self, handler: fun(cause: string)): Connection
---@field once fun(self, handler: fun(cause: string)): Connection
---@field wait fun(self): string

---What `game:tween` returns.
---@class Tween
---@field playing boolean # False once it has arrived or been cancelled.
---@field completed Signal.Tween.completed # It has ended; with false if it was cancelled or replaced, or its instance destroyed. A `wait` after that returns at once.
local TweenMethods = {}

---Stops it where it is.
function TweenMethods:cancel() end

---@class Signal.Tween.completed
---@field connect fun(self, handler: fun(arrived: boolean)): Connection
---@field once fun(self, handler: fun(arrived: boolean)): Connection
---@field wait fun(self): boolean

---Threads that wait in game time.
---@class task
task = {}

---Sleeps for that long, rounded up to whole ticks and at least one. Returns the seconds that passed.
---@param seconds? number
---@return number
function task.wait(seconds) end

---Runs it at once in a thread of its own, until it ends or waits.
---@param work function|thread
---@param ... any
---@return thread
function task.spawn(work, ...) end

---Runs it in a thread of its own after that wait.
---@param seconds number
---@param work function
---@param ... any
---@return thread
function task.delay(seconds, work, ...) end

---The thread is never resumed again.
---@param thread thread
function task.cancel(thread) end

---An event. Handlers run in the order that they were connected in.
---@class Signal
Signal = {}

---A signal for scripts to message each other with.
---@return Signal
function Signal.new() end

---Calls the handler at each firing, in a thread of its own.
---@param handler function
---@return Connection
function Signal:connect(handler) end

---The same, for the next firing only.
---@param handler function
---@return Connection
function Signal:once(handler) end

---Sleeps until the next firing, and returns its values.
---@return any ...
function Signal:wait() end

---Calls the handlers at once. Only for a signal from `Signal.new`.
---@param ... any
function Signal:fire(...) end

---Ties a handler to a signal, until the script that made it ends.
---@class Connection
---@field connected boolean # Whether the handler will still be called.
local ConnectionMethods = {}

---The handler is not called again.
function ConnectionMethods:disconnect() end

---A point or direction. It has `+`, `-`, `*`, `/` and `==`, and never changes.
---@class Vector3
---@field zero Vector3 # (0, 0, 0).
---@field one Vector3 # (1, 1, 1).
---@field xAxis Vector3 # (1, 0, 0).
---@field yAxis Vector3 # (0, 1, 0).
---@field zAxis Vector3 # (0, 0, 1).
---@field x number # To the right.
---@field y number # Up.
---@field z number # Backward.
---@field magnitude number # Its length.
---@field unit Vector3 # The same direction with length 1; zero for zero.
---@operator add(Vector3): Vector3
---@operator sub(Vector3): Vector3
---@operator mul(Vector3|number): Vector3
---@operator div(Vector3|number): Vector3
---@operator unm: Vector3
Vector3 = {}

---What is left out is 0.
---@param x? number
---@param y? number
---@param z? number
---@return Vector3
function Vector3.new(x, y, z) end

---The dot product.
---@param other Vector3
---@return number
function Vector3:dot(other) end

---The cross product.
---@param other Vector3
---@return Vector3
function Vector3:cross(other) end

---That share of the way to the goal.
---@param goal Vector3
---@param share number
---@return Vector3
function Vector3:lerp(goal, share) end

---The length of the difference.
---@param other Vector3
---@return number
function Vector3:distanceTo(other) end

---A position and a rotation. `*` takes a CFrame or point out of its space; `+` and `-` shift it.
---@class CFrame
---@field identity CFrame # Upright at the origin.
---@field position Vector3 # Its origin.
---@field rotation CFrame # The same rotation at the world's origin.
---@field lookVector Vector3 # Its -Z axis.
---@field rightVector Vector3 # Its X axis.
---@field upVector Vector3 # Its Y axis.
---@operator mul(CFrame): CFrame
---@operator mul(Vector3): Vector3
---@operator add(Vector3): CFrame
---@operator sub(Vector3): CFrame
CFrame = {}

---Upright at a position. Four more numbers are a quaternion's x, y, z and w; two vectors are as `lookAt`.
---@param x? number|Vector3
---@param y? number|Vector3
---@param z? number
---@param ... number
---@return CFrame
function CFrame.new(x, y, z, ...) end

---A rotation in radians, in the order of a part's `rotation`: the matrix is Ry·Rx·Rz.
---@param x number
---@param y number
---@param z number
---@return CFrame
function CFrame.angles(x, y, z) end

---A rotation about an axis.
---@param axis Vector3
---@param radians number
---@return CFrame
function CFrame.fromAxisAngle(axis, radians) end

---At `from`, with its forward axis (-Z) toward the target.
---@param from Vector3
---@param target Vector3
---@param up? Vector3
---@return CFrame
function CFrame.lookAt(from, target, up) end

---From its axes. `up` is made square to `right`, and `back` follows from the two.
---@param position Vector3
---@param right Vector3
---@param up Vector3
---@param back? Vector3
---@return CFrame
function CFrame.fromMatrix(position, right, up, back) end

---What undoes it.
---@return CFrame
function CFrame:inverse() end

---That share of the way, turning the shorter way.
---@param goal CFrame
---@param share number
---@return CFrame
function CFrame:lerp(goal, share) end

---The same as `self * inner`.
---@param inner CFrame|Vector3
---@overload fun(self, value: CFrame): CFrame
---@overload fun(self, value: Vector3): Vector3
function CFrame:toWorldSpace(inner) end

---The same as `self:inverse() * outer`.
---@param outer CFrame|Vector3
---@overload fun(self, value: CFrame): CFrame
---@overload fun(self, value: Vector3): Vector3
function CFrame:toObjectSpace(outer) end

---The radians that `CFrame.angles` takes.
---@return number, number, number
function CFrame:toOrientation() end

---A colour. The world keeps 8 bits of each channel, and `==` compares those.
---@class Color3
---@field r number # Red, from 0 to 1.
---@field g number # Green, from 0 to 1.
---@field b number # Blue, from 0 to 1.
Color3 = {}

---Each from 0 to 1.
---@param r? number
---@param g? number
---@param b? number
---@return Color3
function Color3.new(r, g, b) end

---Each from 0 to 255.
---@param r? number
---@param g? number
---@param b? number
---@return Color3
function Color3.fromRGB(r, g, b) end

---From `"#ff8800"` or `"#f80"`.
---@param hex string
---@return Color3
function Color3.fromHex(hex) end

---As `"#ff8800"`.
---@return string
function Color3:toHex() end

---That share of the way to the goal.
---@param goal Color3
---@param share number
---@return Color3
function Color3:lerp(goal, share) end

---The same as `^`.
---@param base number
---@param exponent number
---@return number
function math.pow(base, exponent) end

---The nearest number within the range.
---@param x number
---@param low number
---@param high number
---@return number
function math.clamp(x, low, high) end

---The value and its velocity `dt` later, on a spring that lags a moving goal by `smoothTime` and does not swing.
---@param value number|Vector3
---@param goal number|Vector3
---@param velocity number|Vector3
---@param smoothTime number
---@param dt number
---@return any, any
function math.smoothDamp(value, goal, velocity, smoothTime, dt) end

---A plain table.
---@class QueryOptions
---@field [string] "no such option"
---@field ignore (AnyInstance|AnyInstance[])? # Skipped, with their descendants. It wins over `include`.
---@field include (AnyInstance|AnyInstance[])? # Only these and their descendants are found.
---@field hitNonColliding boolean? # Whether parts without `canCollide` count: false for casts, else true.
---@field hitCharacters boolean? # Whether characters count: true for casts, else false.
---@field ignoreWater boolean? # Skips `water` parts.
---@field asSeenBy Player? # Puts other characters and moving parts back to where that player saw them.
---@field collisionGroup string? # Skips what this group ignores.
---@field collisionMask integer? # Finds only parts with one of these layers.
---@field margin number? # Grows the shape on every side, or shrinks it.
---@field sizeGradient Vector3? # What a cast shape's size gains for each unit that it travels.
---@field maxParts integer? # An overlap keeps only that many of the nearest.

---A plain table.
---@class Hit
---@field instance PartOrCharacter # What was hit.
---@field position Vector3 # On its surface.
---@field normal Vector3 # Out of that surface.
---@field distance number # How far the ray or shape travelled.
---@field material string? # The part's, or what is painted on a Terrain there.
---@field limb string? # The name of the limb, if a `rigged` character was hit.

---A plain table.
---@class Impact
---@field other PartOrCharacter # What it met.
---@field point Vector3 # Where.
---@field normal Vector3 # From the other toward it.
---@field relativeVelocity Vector3 # Of the other, just before.
---@field impulse number # Along the normal.
---@field area number # Of the contact.
---@field time number # Seconds into the step.

---A plain table.
---@class Contact
---@field other PartOrCharacter # What it presses on.
---@field point Vector3 # Where.
---@field normal Vector3 # From the other toward it.
---@field force Vector3 # On it, with friction.

---Requests to the hosts that `--http-hosts` lists.
---@class http
http = {}

---@class Options.request
---@field method? string
---@field headers? table<string, string>
---@field body? string
---@field timeout? number
---@field [string] "no such option"

---Sleeps until the response has come.
---@param url string
---@param options? Options.request
---@return HttpResponse
function http.request(url, options) end

---A plain table.
---@class HttpResponse
---@field ok boolean # Whether the status is from 200 to 299.
---@field status integer # 0 if no response came.
---@field headers table # By their names in lower case.
---@field body string # Empty if there is none.
---@field error string? # Why no response came.

---JSON, to speak to a backend in.
---@class json
json = {}

---A table with the keys 1 to n, or none, becomes a list, as does a Vector3; any other, an object. The second argument is written as `null` wherever it is met.
---@param value any
---@param nullValue? any
---@return string
function json.encode(value, nullValue) end

---`null` becomes the second argument, or else nil; give one, such as an empty table, to count or edit a list that holds nulls. `encode` writes a table back with its nulls, and `{}` as `{}`. Text that is not JSON is an error.
---@param text string
---@param nullValue? any
---@return any
function json.decode(text, nullValue) end

---The global `input` of a LocalScript.
---@class Input
---@field typing boolean # They are typing, so nothing is held.
---@field began Signal.Input.began # They pressed a built-in action, or that of an InputAction.
---@field ended Signal.Input.ended # They let go of it.
local InputMethods = {}

---Whether the player holds it.
---@param action string
---@return boolean
function InputMethods:down(action) end

---How far they hold it.
---@param action string
---@return number
function InputMethods:value(action) end

---@class Signal.Input.began
---@field connect fun(self, handler: fun(action: string)): Connection
---@field once fun(self, handler: fun(action: string)): Connection
---@field wait fun(self): string

---@class Signal.Input.ended
---@field connect fun(self, handler: fun(action: string)): Connection
---@field once fun(self, handler: fun(action: string)): Connection
---@field wait fun(self): string

---A RemoteEvent as a LocalScript has it. Only editors know this name.
---@class LocalRemoteEvent
---@field received Signal.LocalRemoteEvent.received # The server sent these values.
local LocalRemoteEventMethods = {}

---To the server.
---@param ... any
function LocalRemoteEventMethods:send(...) end

---@class Signal.LocalRemoteEvent.received
---@field connect fun(self, handler: fun(...: any)): Connection
---@field once fun(self, handler: fun(...: any)): Connection
---@field wait fun(self): ...

---Values by key that outlast the server, and that all servers of one database share. Each method makes only its own thread wait.
---@class DataStore
---@field name string # As it was given.
DataStore = {}

---The store of that name, which begins empty.
---@param name string
---@return DataStore
function DataStore.new(name) end

---Nil if there is no such entry.
---@param key string|integer
---@return any
function DataStore:get(key) end

---Returns once it is durable.
---@param key string|integer
---@param value any
function DataStore:set(key, value) end

---Stores and returns `change(old)` as one step; nil changes nothing. The function cannot wait, and is called again if another has written meanwhile.
---@param key string|integer
---@param change fun(old: any): any
---@return any
function DataStore:update(key, change) end

---Adds to a number, or to 0, as one step. Returns the sum.
---@param key string|integer
---@param by? number
---@return number
function DataStore:increment(key, by) end

---Returns what was there.
---@param key string|integer
---@return any
function DataStore:remove(key) end

---@class Options.top
---@field ascending? boolean
---@field [string] "no such option"

---The greatest entries, or with `ascending` the least. An entry ranks if it is a number, or a table whose `score` is one.
---@param count integer
---@param options? Options.top
---@return { key: string, value: any }[]
function DataStore:top(count, options) end

---Someone who asks to join.
---@class JoinRequest
---@field userId integer # As their Player would have it.
---@field name string # From their token, or else their own choice.
---@field spectator boolean # Whether they only want to watch.
---@field claims table # As `Player.claims`.
---@field data table # A copy of their stored data; empty for a spectator.
local JoinRequestMethods = {}

---They are told why, and are sent nothing of the world.
---@param reason? string
function JoinRequestMethods:refuse(reason) end

---Only under `tumble test`.
---@class test
test = {}

---@class Options.join
---@field userId? integer
---@field data? table
---@field claims? table
---@field position? Vector3
---@field [string] "no such option"

---Sleeps until that player is in the game. A refusal is an error. `data` replaces what is stored for them. Without a `userId`, a name is the same user at each join.
---@param name string
---@param options? Options.join
---@return TestClient
function test.join(name, options) end

---An error unless they are equal. Tables are compared by what they hold.
---@param found any
---@param expected any
function test.equal(found, expected) end

---An error if they are further apart than that.
---@param found number|Vector3
---@param expected number|Vector3
---@param tolerance number
function test.near(found, expected, tolerance) end

---An error unless the function raises one that holds the text.
---@param work function
---@param text string
function test.fails(work, text) end

---Sleeps until the function returns a true value, and returns that. After 10 s, or `seconds`, it is an error.
---@param condition function
---@param seconds? number
---@return any
function test.waitUntil(condition, seconds) end

---@class Options.stubHttp
---@field status? integer
---@field headers? table<string, string>
---@field body? string
---@field seconds? number
---@field [string] "no such option"

---Answers each request whose URL begins so, after `seconds`. The newest stub counts.
---@param url string
---@param response? Options.stubHttp
function test.stubHttp(url, response) end

---Those that scripts have made since this was last asked, up to the last tick.
---@return {method: string, url: string, headers: table<string, string>, body: string}[]
function test.httpRequests() end

---Sets `game:now()`, which goes on from there.
---@param seconds number
function test.setClock(seconds) end

---The game time by which this test must have ended.
---@param seconds number
function test.setTimeout(seconds) end

---One player's connection, in a test.
---@class TestClient
---@field player Player # Nil once they have left.
---@field closeReason string? # What they were told when they were dropped, or `left`.
local TestClientMethods = {}

---@class Options.setInput
---@field move? Vector3
---@field look? Vector3
---@field jump? boolean
---@field sprint? boolean
---@field sneak? boolean
---@field throttle? number
---@field steer? number
---@field [string] "no such option"

---It holds until it is set again. What is left out is let go, but for the look.
---@param input Options.setInput
function TestClientMethods:setInput(input) end

---Holds an action, or lets it go.
---@param name string
---@param value boolean|number
function TestClientMethods:setAction(name, value) end

---Holds an action for one tick, and sleeps until that has had effect.
---@param name string
function TestClientMethods:press(name) end

---Sleeps until the server has handled it, and what it sent in reply has come.
---@param remote RemoteEvent
---@param ... any
function TestClientMethods:send(remote, ...) end

---Sleeps until the answer has come. A failure is an error.
---@param remote RemoteFunction
---@param ... any
---@return any ...
function TestClientMethods:call(remote, ...) end

---The values of each event that has come since this was last asked.
---@param remote RemoteEvent
---@return any[][]
function TestClientMethods:received(remote) end

---Whether the client had been sent the instance, and that attribute of it, by the end of the last tick.
---@param instance Instance
---@param attribute? string
---@return boolean
function TestClientMethods:sees(instance, attribute) end

---Sleeps until they have left, and their data is stored.
function TestClientMethods:leave() end
