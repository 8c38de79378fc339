/* About what a scene's trees will take, before they are built. */
#pragma once
#include "scene/flat/flat_scene.h"

typedef struct TreeBytes {
    double building, kept; /* at the build's peak, and after it */
} TreeBytes;

TreeBytes wide_tree_bytes(const FlatScene *flat);
double embree_building_bytes(const FlatScene *flat);
