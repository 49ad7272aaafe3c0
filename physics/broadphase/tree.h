/* A dynamic tree of bounding boxes. All zero is empty. Its shape depends only on the calls made. */
#pragma once

#include "base/ids.h"
#include "base/vec.h"

typedef struct Tree {
    struct TreeNodes *nodes;
} Tree;

/* Items are small dense numbers of the caller's. */
void tree_insert(Tree *tree, uint32_t item, Aabb box);
void tree_remove(Tree *tree, uint32_t item);
void tree_move(Tree *tree, uint32_t item, Aabb box);
/* Call it before a batch of so many moves. */
void tree_begin_moves(const Tree *tree, uint32_t count);
/* Edits may be put off until this call, which comes between the last edit and the next search. Its cost follows
 * the number of edits, and is nothing without any. */
void tree_settle(Tree *tree);
void tree_free(Tree *tree);
/* The bytes that it has allocated. */
size_t tree_memory(const Tree *tree);

/* Searches may run on several threads at once. This one appends the items whose boxes overlap `box`.
 * False, with none appended, if they are more than `most`. */
bool tree_collect(const Tree *tree, Aabb box, uint32_t most, IndexArray *found);
/* The same items, one by one until `visit` returns false. */
typedef bool TreeVisit(void *context, uint32_t item);
void tree_visit(const Tree *tree, Aabb box, TreeVisit *visit, void *context);

/* Returns the fraction beyond which the search need not go on. */
typedef float TreeCastVisit(void *context, uint32_t item, float limit);
/* Visits, roughly nearest first, what a box of half-size `half` meets from `origin` to `origin + limit × motion`.
 * Returns the last limit. */
float tree_cast(const Tree *tree, Vec3 origin, Vec3 motion, Vec3 half, float limit, TreeCastVisit *visit,
                void *context);
