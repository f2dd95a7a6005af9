#include "sdk/node/addon/types.h"

const type_t BOOL = {FORM_BOOL, .size = sizeof(bool)};
const type_t U8 = {FORM_WHOLE, sizeof(uint8_t), "Uint8Array", .array = napi_uint8_array};
const type_t U16 = {FORM_WHOLE, sizeof(uint16_t), "Uint16Array", .array = napi_uint16_array};
const type_t U32 = {FORM_WHOLE, sizeof(uint32_t), "Uint32Array", .array = napi_uint32_array};
const type_t COUNT = {FORM_WHOLE, .size = sizeof(uint64_t)};
const type_t SIZE = {FORM_WHOLE, .size = sizeof(size_t)};
const type_t ID = {FORM_ID, sizeof(uint64_t), "BigUint64Array", .array = napi_biguint64_array};
const type_t TIME = {FORM_TIME, .size = sizeof(int64_t)};
const type_t F32 = {FORM_REAL, sizeof(float), "Float32Array", .array = napi_float32_array};
const type_t F64 = {FORM_REAL, sizeof(double), "Float64Array", .array = napi_float64_array};
const type_t TEXT = {FORM_TEXT, .size = sizeof(const char *)};

#define SELF ambit_vec3_t
const type_t VEC3 = {MEMBERS({REQUIRED("x", F64, x)}, {REQUIRED("y", F64, y)}, {REQUIRED("z", F64, z)})};
#undef SELF

#define SELF ambit_box_t
const type_t BOX = {MEMBERS({REQUIRED("min", VEC3, min)}, {REQUIRED("max", VEC3, max)})};
#undef SELF

#define SELF ambit_pose_t
const type_t POSE = {MEMBERS({REQUIRED("position", VEC3, position)}, {FIXED("rotation", F32, rotation, 4)})};
#undef SELF

#define SELF ambit_claims_t
const type_t CLAIMS = {MEMBERS(CLAIMS_MEMBERS())};
#undef SELF
