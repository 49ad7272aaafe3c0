#include "sdk/godot/extension/batches.h"

void batches_remove(Batches *batches, TumbleId part) {
    uint32_t place = map_get(&batches->batch_of, part), row = map_get(&batches->row_of, part);
    if (place == NO_INDEX) return;
    Batch *batch = &batches->all.items[place];
    map_put(&batches->row_of, array_last(&batch->rows).part, row);
    array_swap_remove(&batch->rows, row);
    batch->has_changed = true;
    map_remove(&batches->batch_of, part);
    map_remove(&batches->row_of, part);
}

void batches_put(Batches *batches, const TumbleClient *client, uint32_t place, BatchRow row) {
    batches_remove(batches, row.part);
    if (!tumble_pose(client, row.part, &row.pose)) return;
    while (batches->all.count <= place) array_push(&batches->all, (Batch){0});
    Batch *batch = &batches->all.items[place];
    map_put(&batches->batch_of, row.part, place);
    map_put(&batches->row_of, row.part, batch->rows.count);
    array_push(&batch->rows, row);
    batch->has_changed = true;
}

void batches_move(Batches *batches, const TumbleClient *client) {
    uint32_t count;
    while ((count = tumble_poses(client, TUMBLE_POSES_MOVING, batches->parts.items, batches->poses.items,
                                 batches->parts.count)) > batches->parts.count) {
        array_resize(&batches->parts, count);
        array_resize(&batches->poses, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = map_get(&batches->batch_of, batches->parts.items[i]);
        if (place == NO_INDEX) continue;
        BatchRow *row = &batches->all.items[place].rows.items[map_get(&batches->row_of, batches->parts.items[i])];
        Pose before, now;
        memcpy(&before, &row->pose, sizeof before);
        memcpy(&now, &batches->poses.items[i], sizeof now);
        batches->all.items[place].has_changed |= !pose_equal(before, now);
        row->pose = batches->poses.items[i];
    }
}

/* Each instance is the rows of its transform, three or two, and then its colour. */
bool batches_write(Batches *batches, uint32_t place, float pixels) {
    Batch *batch = &batches->all.items[place];
    if (!batch->has_changed) return false;
    batch->has_changed = false;
    size_t transform = pixels ? 8 : 12;
    array_resize(&batches->floats, batch->rows.count * (uint32_t)(transform + 4));
    float *to = batches->floats.items;
    array_each(const BatchRow, row, &batch->rows) {
        const float *p = row->pose.position, *q = row->pose.orientation, k = pixels;
        Mat3 m = mat3_mul(mat3_from_quat((Quat){q[0], q[1], q[2], q[3]}), mat3_diagonal(row->size));
        if (pixels)
            memcpy(to, (float[]){k * m.x.x, k * m.y.x, 0, k * p[0], -k * m.x.y, -k * m.y.y, 0, -k * p[1]},
                   sizeof(float[8]));
        else
            memcpy(to, (float[]){m.x.x, m.y.x, m.z.x, p[0], m.x.y, m.y.y, m.z.y, p[1], m.x.z, m.y.z, m.z.z, p[2]},
                   sizeof(float[12]));
        memcpy(to + transform, row->color, sizeof row->color);
        to += transform + 4;
    }
    return true;
}

void batches_free(Batches *batches) {
    array_each(Batch, batch, &batches->all) array_free(&batch->rows);
    array_free(&batches->all);
    map_free(&batches->batch_of);
    map_free(&batches->row_of);
    array_free(&batches->parts);
    array_free(&batches->poses);
    array_free(&batches->floats);
}
