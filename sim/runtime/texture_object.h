/* texture_object.h: texture and surface objects. A handle is the address of the object's Image. */
#pragma once

#include "sim/runtime/memory/array.h"

/* The alignment, in bytes, of the rows and of the start of a texture in linear memory. */
enum { TEXTURE_PITCH_ALIGNMENT = 32, TEXTURE_ALIGNMENT = 512 };

typedef struct texture_object {
    Context *context;
    Resource resource;
    Sampling sampling;
    const Allocation *image;
} TextureObject;

Status texture_object_create(Context *context, const Resource *resource, const Sampling *sampling,
                             uint64_t *handle);
Status surface_object_create(Context *context, const Resource *resource, uint64_t *handle);

/* These two take a texture object or a surface object. */
Status texture_object_find(const Context *context, uint64_t handle, const TextureObject **object);
Status texture_object_destroy(Context *context, uint64_t handle);
