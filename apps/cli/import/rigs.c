/* Animations. A node that moves hangs on a Motor6D whose joint is the node's resting place, and each keyframe is how
 * far it is from there. Limbs are rigid, so a skinned mesh is cut up by the bone that each triangle follows most. */
#include "apps/cli/import/importer.h"
#include "base/rotation.h"
#include "world/rig/animation.h"

#define STILL 1e-4f         /* radians, or meters: a channel that moves less is left out */
#define MOST_TURN 0.15f     /* radians between keyframes. Tumble blends angles, and the file blends along an arc. */
#define LEAST_INTERVAL 1e-5 /* ticks */

/* Keys are as assimp gives them, in its ticks. */
static Vec3 position_at(const struct aiNodeAnim *channel, double time, unsigned *key, Vec3 rest) {
    const struct aiVectorKey *keys = channel->mPositionKeys;
    if (!channel->mNumPositionKeys) return rest;
    while (*key + 1 < channel->mNumPositionKeys && keys[*key + 1].mTime <= time) ++*key;
    const struct aiVectorKey *a = &keys[*key], *b = *key + 1 < channel->mNumPositionKeys ? a + 1 : a;
    return vec3_lerp(vec3_of(a->mValue), vec3_of(b->mValue),
                     b->mTime > a->mTime && time > a->mTime ? (float)((time - a->mTime) / (b->mTime - a->mTime)) : 0);
}

static Quat quat_of(struct aiQuaternion q) { return quat_unit((Quat){q.x, q.y, q.z, q.w}); }

static Quat rotation_at(const struct aiNodeAnim *channel, double time, unsigned *key, Quat rest) {
    const struct aiQuatKey *keys = channel->mRotationKeys;
    if (!channel->mNumRotationKeys) return rest;
    while (*key + 1 < channel->mNumRotationKeys && keys[*key + 1].mTime <= time) ++*key;
    const struct aiQuatKey *a = &keys[*key], *b = *key + 1 < channel->mNumRotationKeys ? a + 1 : a;
    return quat_slerp(quat_of(a->mValue), quat_of(b->mValue),
                      b->mTime > a->mTime && time > a->mTime ? (float)((time - a->mTime) / (b->mTime - a->mTime)) : 0);
}

typedef struct Keyframe {
    double time;
    Pose pose; /* within the joint */
} Keyframe;

typedef Array(Keyframe) KeyframeList;

/* One at the time of each key of either kind. Empty if the node stays at rest. */
static KeyframeList sample(const Importer *importer, const Node *node, const struct aiNodeAnim *channel) {
    KeyframeList frames = {0};
    Affine local = affine_of(node->source->mTransformation);
    Placement own, joint, moved;
    if (!placement_of(local, &own) || !placement_of(node->world, &joint)) return frames;
    /* A mirrored matrix splits into a rotation and a scale in several ways, and the keys go with the file's. */
    Quat rest = node->has_rotation ? node->rotation : own.pose.orientation;
    Mat3 unturned = !node->has_rotation && channel->mNumScalingKeys && channel->mNumRotationKeys
                        ? mat3_diagonal(vec3_of(channel->mScalingKeys[0].mValue))
                        : mat3_mul(mat3_from_quat(quat_inverse(rest)), local.linear);
    unturned = mat3_mul(unturned, importer->node_axes);
    bool moves = false;
    unsigned next[2] = {0}, keys[2] = {0};
    while (next[0] < channel->mNumPositionKeys || next[1] < channel->mNumRotationKeys) {
        double times[2] = {next[0] < channel->mNumPositionKeys ? channel->mPositionKeys[next[0]].mTime : INFINITY,
                           next[1] < channel->mNumRotationKeys ? channel->mRotationKeys[next[1]].mTime : INFINITY};
        int earlier = !(times[0] <= times[1]) && next[1] < channel->mNumRotationKeys;
        double time = times[earlier];
        next[earlier]++;
        if (!isfinite(time) || (frames.count && time < array_last(&frames).time + LEAST_INTERVAL)) continue;
        Affine now = {mat3_mul(mat3_from_quat(rotation_at(channel, time, &keys[1], rest)), unturned),
                      position_at(channel, time, &keys[0], local.shift)};
        if (!placement_of(affine_mul(node->above, now), &moved)) continue;
        /* A mirror may have been put on another axis this time. */
        Mat3 axes = mat3_mul(mat3_from_quat(moved.pose.orientation),
                             mat3_diagonal(vec3(moved.skew.x.x * joint.skew.x.x, moved.skew.y.y * joint.skew.y.y,
                                                moved.skew.z.z * joint.skew.z.z)));
        Pose pose = pose_within(joint.pose, (Pose){moved.pose.position, quat_unit(quat_from_mat3(axes))});
        moves |= vec3_length(pose.position) > STILL * import_unit(importer) ||
                 vec3_length(quat_vector(pose.orientation)) > STILL;
        array_push(&frames, (Keyframe){time, pose});
    }
    if (!moves) array_free(&frames);
    return frames;
}

static bool changes_scale(const struct aiNodeAnim *channel) {
    for (unsigned i = 1; i < channel->mNumScalingKeys; i++)
        if (vec3_distance(vec3_of(channel->mScalingKeys[i].mValue), vec3_of(channel->mScalingKeys[0].mValue)) >
            10 * STILL * vec3_length(vec3_of(channel->mScalingKeys[0].mValue)))
            return true;
    return false;
}

/* Blender's FBX files have a clip "Door|Open" for each object and each action that could play on it. Only that object's
 * channels count, and not at all if the action is named for another, as "LiftAction" is. */
static Node *node_of(const Importer *importer, const struct aiAnimation *clip, unsigned channel, const char **name) {
    Node *node = import_node_by_id(importer, clip->mChannels[channel]->mNodeName.data);
    const char *bar = importer->gltf ? NULL : strchr(clip->mName.data, '|');
    char other[NAME_BYTES];
    snprintf(other, sizeof other, "%.*s", bar ? (int)(bar - clip->mName.data) : 0, clip->mName.data);
    const Node *owner = bar ? import_node_by_name(importer, other) : NULL, *above = node;
    *name = owner ? bar + 1 : clip->mName.length ? clip->mName.data : "Animation";
    if (!owner) return node;
    const char *action = strstr(*name, "Action");
    snprintf(other, sizeof other, "%.*s", action ? (int)(action - *name) : 0, *name);
    const Node *meant = import_node_by_name(importer, other);
    while (above && above != owner) above = above->parent;
    return above && (!meant || meant == owner) ? node : NULL;
}

/* ---- Skins ---- */

static bool follows_a_moving_bone(const Importer *importer, const struct aiMesh *mesh) {
    for (unsigned i = 0; i < mesh->mNumBones; i++)
        for (const Node *bone = import_node_by_id(importer, mesh->mBones[i]->mName.data); bone; bone = bone->parent)
            if (bone->is_animated) return true;
    return false;
}

static void share_among_bones(Importer *importer, const Piece *whole) {
    const struct aiMesh *mesh = whole->mesh;
    uint32_t *bones = memory_new(mesh->mNumVertices, sizeof *bones);
    float *weights = memory_new(mesh->mNumVertices, sizeof *weights);
    IndexArray *faces = memory_new(mesh->mNumBones, sizeof *faces);
    for (uint32_t bone = 0; bone < mesh->mNumBones; bone++)
        for (unsigned i = 0; i < mesh->mBones[bone]->mNumWeights; i++) {
            struct aiVertexWeight each = mesh->mBones[bone]->mWeights[i];
            if (each.mVertexId < mesh->mNumVertices && each.mWeight > weights[each.mVertexId])
                weights[each.mVertexId] = each.mWeight, bones[each.mVertexId] = bone;
        }
    for (uint32_t i = 0; i < mesh->mNumFaces; i++) {
        const unsigned *c = piece_triangle(whole, i);
        if (c) array_push(&faces[bones[c[bones[c[1]] == bones[c[2]]]]], i);
    }
    for (uint32_t i = 0; i < mesh->mNumBones; i++) {
        Node *bone = import_node_by_id(importer, mesh->mBones[i]->mName.data);
        if (!bone || !faces[i].count) continue;
        array_push(&bone->pieces,
                   (Piece){mesh, affine_mul(whole->to_node, affine_of(mesh->mBones[i]->mOffsetMatrix)), faces[i]});
        bone->collision = COLLIDES_AS_HULL;
    }
    free(bones), free(weights), free(faces);
}

void rigs_prepare(Importer *importer) {
    for (unsigned i = 0; i < importer->scene->mNumAnimations; i++) {
        const struct aiAnimation *clip = importer->scene->mAnimations[i];
        if (clip->mNumMorphMeshChannels)
            import_skip(importer, "the shape keys in the animation \"%.100s\"", clip->mName.data);
        for (unsigned k = 0; k < clip->mNumChannels; k++) {
            const char *name;
            Node *node = node_of(importer, clip, k, &name);
            KeyframeList frames = node ? sample(importer, node, clip->mChannels[k]) : (KeyframeList){0};
            if (frames.count) node->is_animated = true;
            if (node && changes_scale(clip->mChannels[k]))
                import_skip(importer, "the changes of scale of %s", node->name);
            array_free(&frames);
        }
    }
    Map shared = {0};
    array_each(Node *const, node, &importer->nodes)
        for (uint32_t i = (*node)->pieces.count; i--;) {
            Piece piece = (*node)->pieces.items[i];
            if (!piece.is_whole || !follows_a_moving_bone(importer, piece.mesh)) continue;
            array_swap_remove(&(*node)->pieces, i);
            if (map_get(&shared, (uintptr_t)piece.mesh) == NO_INDEX) share_among_bones(importer, &piece);
            map_put(&shared, (uintptr_t)piece.mesh, 0);
        }
    map_free(&shared);
}

/* ---- Motors and Animations ---- */

void rigs_add_motor(Importer *importer, Node *node) {
    Node *top = node->top;
    Placement joint = {.pose = POSE_IDENTITY};
    placement_of(node->world, &joint);
    const Object *base = node->parent ? node->parent->carrier : NULL;
    if (!base && !top->anchor) top->anchor = object_add_marker(importer, top->object, "Anchor", top, joint.pose);
    if (!base) base = top->anchor;
    /* A path to the top node must not find its motor, and channels need a name for each. */
    char name[NAME_BYTES];
    snprintf(name, sizeof name, node == top ? "%.80sJoint" : "%s", node->name);
    if (import_node_by_name(importer, node->name) != node)
        snprintf(name, sizeof name, "%.80s_%u", node->name, ++top->numbered_motors);
    Object *motor = node->motor = object_add(importer, node->part, class_find("Motor6D", NULL), name, node);
    object_set_flag(node->part, "anchored", false);
    json_set(motor->properties, "c0", json_new_pose(pose_within(base->pose, joint.pose)));
    json_set(motor->properties, "c1", json_new_pose(pose_within(node->part->pose, joint.pose)));
    array_push(&motor->links, (Link){"part0", base});
    array_push(&motor->links, (Link){"part1", node->part});
}

static Vec3 nearest_turns(Vec3 degrees, Vec3 before) {
    Vec3 turns = vec3_scale(vec3_sub(before, degrees), 1 / 360.0f);
    return vec3_add_scaled(degrees, vec3(roundf(turns.x), roundf(turns.y), roundf(turns.z)), 360);
}

/* Each rotation has two sets of angles, and each angle any number of whole turns. */
static Vec3 unwrapped(Quat rotation, Vec3 before) {
    Vec3 plain = quat_to_degrees(rotation), first = nearest_turns(plain, before);
    Vec3 second = nearest_turns(vec3(180 - plain.x, plain.y + 180, plain.z + 180), before);
    return vec3_distance(first, before) <= vec3_distance(second, before) ? first : second;
}

static void add_channel(Importer *importer, Object *animation, const Node *node, const KeyframeList *frames,
                        double ticks_per_second) {
    Array(float) times = {0};
    Array(Vec3) rotations = {0}, positions = {0};
    bool shifts = false;
    array_each(const Keyframe, frame, frames) {
        const Keyframe *last = frame == frames->items ? frame : frame - 1;
        float turn = vec3_length(
            quat_to_rotation_vector(quat_mul(frame->pose.orientation, quat_inverse(last->pose.orientation))));
        for (int steps = turn < 4 ? 1 + (int)(turn / MOST_TURN) : 1, step = 1; step <= steps; step++) {
            float share = (float)step / (float)steps;
            Vec3 degrees = unwrapped(quat_slerp(last->pose.orientation, frame->pose.orientation, share),
                                     rotations.count ? array_last(&rotations) : VEC3_ZERO);
            array_push(&times, (float)fmax(0, (last->time + share * (frame->time - last->time)) / ticks_per_second));
            array_push(&rotations, degrees);
            array_push(&positions, vec3_lerp(last->pose.position, frame->pose.position, share));
        }
        shifts |= vec3_length(frame->pose.position) > STILL * import_unit(importer);
    }
    Object *channel = object_add(importer, animation, &animation_channel_class, node->motor->name, node);
    json_set(channel->properties, "times", json_new_floats(times.items, times.count));
    json_set(channel->properties, "rotations", json_new_floats((const float *)rotations.items, 3 * rotations.count));
    if (shifts)
        json_set(channel->properties, "positions",
                 json_new_floats((const float *)positions.items, 3 * positions.count));
    array_free(&times), array_free(&rotations), array_free(&positions);
}

/* The custom property `play` is 1 for the first, or an animation's name. */
static Object *add_animation(Importer *importer, Node *top, const char *name) {
    bool is_first = !top->animator;
    if (is_first) top->animator = object_add(importer, top->object, class_find("Animator", NULL), "Animator", top);
    Object *animation = object_add(importer, top->object, &animation_class, name, top);
    const Json *play = json_member(top->extras, "play");
    if (!(is_first && extras_flag(play, false)) && !(json_text(play) && strcmp(play->text, name) == 0))
        return animation;
    Object *track = object_add(importer, top->animator, class_find("AnimationTrack", NULL), "AnimationTrack", top);
    array_push(&track->links, (Link){"animation", animation});
    object_set_flag(track, "looped", true);
    object_set_flag(track, "isPlaying", true);
    return animation;
}

/* Each top node has an Animator, and its own share of a clip. */
void rigs_add_animations(Importer *importer) {
    for (unsigned i = 0; i < importer->scene->mNumAnimations; i++) {
        const struct aiAnimation *clip = importer->scene->mAnimations[i];
        Map shares = {0};
        for (unsigned k = 0; k < clip->mNumChannels; k++) {
            const char *name;
            Node *node = node_of(importer, clip, k, &name);
            KeyframeList frames = node && node->motor ? sample(importer, node, clip->mChannels[k]) : (KeyframeList){0};
            if (!frames.count) continue;
            if (map_get(&shares, (uintptr_t)node->top) == NO_INDEX)
                map_put(&shares, (uintptr_t)node->top, add_animation(importer, node->top, name)->index);
            Object *animation = importer->objects.items[map_get(&shares, (uintptr_t)node->top)];
            if (animation->children.count < ANIMATION_MAX_CHILDREN)
                add_channel(importer, animation, node, &frames, clip->mTicksPerSecond > 0 ? clip->mTicksPerSecond : 25);
            else
                import_skip(importer, "the motion of %s, since %s has %d channels already", node->name, animation->name,
                            ANIMATION_MAX_CHILDREN);
            array_free(&frames);
        }
        map_free(&shares);
    }
    array_each(Node *const, node, &importer->nodes)
        if (extras_flag(json_member((*node)->extras, "play"), json_member((*node)->extras, "play")) &&
            !((*node)->animator && (*node)->animator->children.count))
            import_skip(importer, "`play` of %s, which is no top object with such an animation", (*node)->name);
}
