#include "client/values.h"

#include <string.h>

RemoteValue value_import(const TumbleValue *from) {
    Vec3 vector = vec3(from->floats[0], from->floats[1], from->floats[2]);
    Quat quat = {from->floats[3], from->floats[4], from->floats[5], from->floats[6]};
    switch (from->type) {
    case TUMBLE_NIL: return (RemoteValue){.value = VALUE_NIL};
    case TUMBLE_BOOL: return (RemoteValue){.value = value_bool(from->integer)};
    case TUMBLE_INTEGER: return (RemoteValue){.value = value_integer(from->integer)};
    case TUMBLE_NUMBER: return (RemoteValue){.value = value_number(from->number)};
    case TUMBLE_VECTOR: return (RemoteValue){.value = value_vector(vector)};
    case TUMBLE_POSE: return (RemoteValue){.value = value_pose((Pose){vector, quat})};
    case TUMBLE_COLOR: return (RemoteValue){.value = value_color((uint32_t)(from->integer & 0xffffff))};
    case TUMBLE_LIST: return (RemoteValue){REMOTE_LIST, from->count};
    case TUMBLE_MAP: return (RemoteValue){REMOTE_MAP, from->count};
    case TUMBLE_REFERENCE: {
        InstanceId id = instance_id_unpack(from->instance);
        return (RemoteValue){.value = id.index < WORLD_MAX_INSTANCES ? value_reference(id) : VALUE_NIL};
    }
    case TUMBLE_STRING:
        if (!from->text) break;
        return (RemoteValue){REMOTE_PLAIN, from->count ? from->count : (uint32_t)strlen(from->text),
                             value_string(from->text)};
    default: break;
    }
    return (RemoteValue){.value = value_quat(quat)};
}

int32_t value_export(const Replica *replica, const Value *value, TumbleValue *to) {
    *to = (TumbleValue){TUMBLE_NIL};
    if (!value || (value->type == TYPE_REFERENCE && !replica_node(replica, value->reference))) return TUMBLE_NIL;
    switch (value->type) {
    case TYPE_NIL: break;
    case TYPE_BOOL: to->integer = value->boolean; break;
    case TYPE_INTEGER: to->integer = value->integer, to->number = (double)value->integer; break;
    case TYPE_NUMBER: to->number = value->number; break;
    case TYPE_STRING: to->text = value->string, to->count = (uint32_t)strlen(value->string); break;
    case TYPE_VECTOR: memcpy(to->floats, &value->vector, sizeof value->vector); break;
    case TYPE_QUAT: memcpy(to->floats, &value->quat, sizeof value->quat); break;
    case TYPE_POSE: memcpy(to->floats, &value->pose, sizeof value->pose); break;
    case TYPE_COLOR: to->integer = value->color; break;
    case TYPE_REFERENCE: to->instance = instance_id_pack(value->reference); break;
    case TYPE_NUMBERS: to->numbers = value->numbers.items, to->count = value->numbers.count; break;
    case TYPE_STRINGS: to->texts = value->strings.items, to->count = value->strings.count; break;
    }
    return to->type = (int32_t)value->type;
}
