/* The text of a file, unpacked where it is gzipped. zlib's gzread would drop plain text that
 * follows the packed part, without a sign. */
#include "data/source.h"

#include "base/common.h"
#include "base/error.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const unsigned char gzip_magic[] = {0x1f, 0x8b};

/* Until the input is exhausted, there is then enough of it to hold the magic number. */
static lineal_status fetch(Source *source, lineal_error *error) {
    z_stream *stream = &source->stream;
    while (stream->avail_in < sizeof gzip_magic && !source->exhausted) {
        if (stream->avail_in)
            source->input[0] = *stream->next_in;
        stream->next_in = source->input;
        const ssize_t count = read(source->descriptor, source->input + stream->avail_in,
                                   sizeof source->input - stream->avail_in);
        if (count < 0)
            return FAIL(error, LINEAL_SYSTEM, "cannot read: %s", strerror(errno));
        stream->avail_in += (uInt)count;
        source->exhausted = !count;
    }
    return LINEAL_OK;
}

/* Tapes and some tools pad a packed part with zeros. */
static lineal_status begin_part(Source *source, lineal_error *error) {
    z_stream *stream = &source->stream;
    if (source->unpacks && !*stream->next_in) {
        stream->next_in++;
        stream->avail_in--;
    } else if (stream->avail_in < sizeof gzip_magic ||
               memcmp(stream->next_in, gzip_magic, sizeof gzip_magic) != 0) {
        source->state = SOURCE_PLAIN;
    } else if (source->unpacks ? inflateReset(stream) : inflateInit2(stream, 16 + MAX_WBITS)) {
        return OUT_OF_MEMORY(error);
    } else {
        source->unpacks = true;
        source->state = SOURCE_PACKED;
    }
    return LINEAL_OK;
}

static lineal_status unpack(Source *source, lineal_error *error) {
    const int result = inflate(&source->stream, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        return OUT_OF_MEMORY(error);
    if (result == Z_STREAM_END)
        source->state = SOURCE_BETWEEN;
    else if (result != Z_OK)
        return FAIL(error, LINEAL_BAD_DATA, "the gzip file is damaged or cut short");
    return LINEAL_OK;
}

static void pass_on(z_stream *stream) {
    const uInt count = MIN(stream->avail_in, stream->avail_out);
    memcpy(stream->next_out, stream->next_in, count);
    stream->next_in += count;
    stream->avail_in -= count;
    stream->next_out += count;
    stream->avail_out -= count;
}

lineal_status source_read(Source *source, char *buffer, size_t capacity, size_t *size,
                          lineal_error *error) {
    z_stream *stream = &source->stream;
    stream->next_out = (Bytef *)buffer;
    stream->avail_out = (uInt)capacity;
    *size = 0;
    while (stream->avail_out && !source->ended) {
        TRY(fetch(source, error));
        if (source->state == SOURCE_PACKED)
            TRY(unpack(source, error));
        else if (!stream->avail_in)
            source->ended = true;
        else if (source->state == SOURCE_BETWEEN)
            TRY(begin_part(source, error));
        else
            pass_on(stream);
    }
    *size = capacity - stream->avail_out;
    return LINEAL_OK;
}

void source_clear(Source *source) {
    if (source->unpacks)
        inflateEnd(&source->stream);
}
