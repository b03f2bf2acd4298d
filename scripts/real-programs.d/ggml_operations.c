// Runs the operations of a language model on ggml's Vulkan back end, with no model. Prints a hash of each result, and
// fails if one is far from what ggml's CPU back end gives.
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <ggml-vulkan.h>
#include <ggml.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct ggml_context Context;
typedef struct ggml_tensor Tensor;

enum { kWidth = 256, kRows = 48, kTokens = 40, kHeadSize = 64, kHeads = 4 };

static Tensor* matrix(Context* c, enum ggml_type type, int rows) { return ggml_new_tensor_2d(c, type, kWidth, rows); }
static Tensor* tokens(Context* c) { return matrix(c, GGML_TYPE_F32, kTokens); }
static Tensor* indices(Context* c) { return ggml_new_tensor_1d(c, GGML_TYPE_I32, kTokens); }

static Tensor* times_vector(Context* c, enum ggml_type type) {
  return ggml_mul_mat(c, matrix(c, type, kRows), matrix(c, GGML_TYPE_F32, 1));
}
static Tensor* times_matrix(Context* c, enum ggml_type type) {
  return ggml_mul_mat(c, matrix(c, type, kRows), tokens(c));
}
static Tensor* get_rows(Context* c, enum ggml_type type) {
  return ggml_get_rows(c, matrix(c, type, kRows), indices(c));
}
static Tensor* soft_max(Context* c, enum ggml_type type) { return ggml_soft_max(c, matrix(c, type, kRows)); }
static Tensor* norm(Context* c, enum ggml_type type) { return ggml_norm(c, matrix(c, type, kRows), 1e-5F); }
static Tensor* sum_rows(Context* c, enum ggml_type type) { return ggml_sum_rows(c, matrix(c, type, kRows)); }
static Tensor* rms_norm(Context* c, enum ggml_type type) {
  return ggml_mul(c, ggml_rms_norm(c, tokens(c), 1e-5F), matrix(c, type, 1));
}
static Tensor* gate(Context* c, enum ggml_type type) {
  return ggml_add(c, ggml_gelu(c, tokens(c)), ggml_swiglu_split(c, tokens(c), matrix(c, type, kTokens)));
}
static Tensor* rope(Context* c, enum ggml_type type) {
  return ggml_rope(c, ggml_new_tensor_3d(c, type, kHeadSize, kHeads, kTokens), indices(c), kHeadSize, 0);
}
static Tensor* attention(Context* c, enum ggml_type type) {
  Tensor* queries = ggml_new_tensor_3d(c, GGML_TYPE_F32, kHeadSize, kTokens, kHeads);
  Tensor* keys = ggml_new_tensor_3d(c, type, kHeadSize, kWidth, kHeads);
  return ggml_flash_attn_ext(c, queries, keys, ggml_dup_tensor(c, keys), NULL, 0.125F, 0, 0);
}
static Tensor* convolution(Context* c, enum ggml_type type) {
  return ggml_conv_2d_direct(c, ggml_new_tensor_4d(c, type, 3, 3, 8, 16),
                             ggml_new_tensor_4d(c, GGML_TYPE_F32, 24, 24, 8, 1), 1, 1, 1, 1, 1, 1);
}

static const struct Operation {
  const char* name;
  Tensor* (*build)(Context*, enum ggml_type);
  enum ggml_type type;
} kOperations[] = {
    {"times_vector", times_vector, GGML_TYPE_F32},
    {"times_vector", times_vector, GGML_TYPE_F16},
    {"times_vector", times_vector, GGML_TYPE_Q4_0},
    {"times_vector", times_vector, GGML_TYPE_Q8_0},
    {"times_vector", times_vector, GGML_TYPE_Q4_K},
    {"times_vector", times_vector, GGML_TYPE_Q6_K},
    {"times_matrix", times_matrix, GGML_TYPE_F32},
    {"times_matrix", times_matrix, GGML_TYPE_F16},
    {"times_matrix", times_matrix, GGML_TYPE_Q4_0},
    {"times_matrix", times_matrix, GGML_TYPE_Q5_K},
    {"get_rows", get_rows, GGML_TYPE_Q8_0},
    {"soft_max", soft_max, GGML_TYPE_F32},
    {"norm", norm, GGML_TYPE_F32},
    {"sum_rows", sum_rows, GGML_TYPE_F32},
    {"rms_norm", rms_norm, GGML_TYPE_F32},
    {"gate", gate, GGML_TYPE_F32},
    {"rope", rope, GGML_TYPE_F32},
    {"attention", attention, GGML_TYPE_F16},
    {"convolution", convolution, GGML_TYPE_F32},
};

static void fill(Tensor* tensor, uint32_t* random) {
  const int64_t count = ggml_nelements(tensor);
  float* values = malloc(count * sizeof(float));
  int32_t* encoded = malloc(count * sizeof(int32_t));
  for (int64_t i = 0; i < count; ++i) {
    *random = *random * 1664525 + 1013904223;
    values[i] = (float)(*random >> 16) / 32768 - 1;
    encoded[i] = (int32_t)(*random >> 16) % kRows;
  }
  if (tensor->type != GGML_TYPE_I32) {
    ggml_quantize_chunk(tensor->type, values, encoded, 0, ggml_nrows(tensor), tensor->ne[0], NULL);
  }
  ggml_backend_tensor_set(tensor, encoded, 0, ggml_nbytes(tensor));
  free(encoded);
  free(values);
}

// The caller frees the result.
static float* compute(ggml_backend_t backend, const struct Operation* operation, size_t* count) {
  Context* context = ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
  Tensor* result = operation->build(context, operation->type);
  struct ggml_cgraph* graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, result);
  ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, backend);
  uint32_t random = 1;
  for (Tensor* tensor = ggml_get_first_tensor(context); tensor; tensor = ggml_get_next_tensor(context, tensor)) {
    if (tensor->op == GGML_OP_NONE) fill(tensor, &random);
  }
  GGML_ASSERT(ggml_backend_graph_compute(backend, graph) == GGML_STATUS_SUCCESS);
  *count = ggml_nelements(result);
  float* values = malloc(ggml_nbytes(result));
  ggml_backend_tensor_get(result, values, 0, ggml_nbytes(result));
  ggml_backend_buffer_free(buffer);
  ggml_free(context);
  return values;
}

int main(void) {
  ggml_backend_t vulkan = ggml_backend_vk_init(0);
  ggml_backend_t cpu = ggml_backend_cpu_init();
  ggml_backend_cpu_set_n_threads(cpu, 1);
  int status = EXIT_SUCCESS;
  for (size_t index = 0; index < sizeof kOperations / sizeof *kOperations; ++index) {
    const struct Operation* operation = &kOperations[index];
    size_t count = 0;
    float* expected = compute(cpu, operation, &count);
    float* actual = compute(vulkan, operation, &count);
    double error = 0;
    double energy = 0;
    for (size_t i = 0; i < count; ++i) {
      error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
      energy += expected[i] * expected[i];
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < count * sizeof(float); ++i) hash = hash * 1000003 + ((const unsigned char*)actual)[i];
    // The back ends round and quantize their inputs differently.
    const bool close = error <= 1e-3 * energy;
    if (!close) status = EXIT_FAILURE;
    printf("%s %s %016" PRIx64 " %s\n", operation->name, ggml_type_name(operation->type), hash,
           close ? "close" : "FAR");
    free(actual);
    free(expected);
  }
  ggml_backend_free(cpu);
  ggml_backend_free(vulkan);
  return status;
}
