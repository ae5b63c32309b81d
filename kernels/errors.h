/* For functions that return NULL, or the cause of a failure, as variants and the harness do. */
#ifndef PB_ERRORS_H
#define PB_ERRORS_H

/* Starts a message that skips the case, for what a variant cannot know before its setup. */
#define PB_SKIP "skip: "

/* Passes on the message of a function that returns one. */
#define PB_TRY(call)                                                                               \
    do {                                                                                           \
        const char *pb_message = (call);                                                           \
        if (pb_message) {                                                                          \
            return pb_message;                                                                     \
        }                                                                                          \
    } while (0)

/* Returns the runtime's message from the calling function when a CUDA call fails. */
#define PB_CUDA(call)                                                                              \
    do {                                                                                           \
        const cudaError_t pb_status = (call);                                                      \
        if (pb_status != cudaSuccess) {                                                            \
            return cudaGetErrorString(pb_status);                                                  \
        }                                                                                          \
    } while (0)

#endif
