/* Walking the lists that hold DEAP's and gplearn's trees, with the GIL held. These few functions
 * are in Python's stable ABI, so one build serves every version and needs no header of any. */
#include <lineal/tree.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/types.h>

typedef struct PyObject PyObject;
extern PyObject PyFloat_Type;
ssize_t PyList_Size(PyObject *list);
PyObject *PyList_GetItem(PyObject *list, ssize_t index);
int PyObject_IsInstance(PyObject *object, PyObject *type);
PyObject *PyObject_GetAttr(PyObject *object, PyObject *name);
PyObject *PyObject_CallFunctionObjArgs(PyObject *function, ...);
double PyFloat_AsDouble(PyObject *number);
unsigned long long PyLong_AsUnsignedLongLong(PyObject *number);
PyObject *PyErr_Occurred(void);
void PyErr_Clear(void);
void Py_DecRef(PyObject *object);

/* Functions and features are few objects that recur, so each is looked up once in a call. */
enum { REMEMBERED = 1021 };

typedef struct {
    PyObject *object;
    lineal_node node;
} Known;

/* gplearn's constants are floats, and DEAP's have a number for their `value`. */
static bool read_constant(PyObject *object, PyObject *value_name, lineal_node *node) {
    PyObject *value = PyObject_IsInstance(object, &PyFloat_Type) == 1
                          ? object
                          : PyObject_GetAttr(object, value_name);
    *node = (lineal_node){LINEAL_NODE_CONSTANT,
                          {.constant = value ? (float)PyFloat_AsDouble(value) : 0}};
    if (value != object)
        Py_DecRef(value);
    const bool is_number = !PyErr_Occurred();
    PyErr_Clear();
    return is_number;
}

static bool read_other(PyObject *object, PyObject *resolve, lineal_node *node) {
    PyObject *answer = PyObject_CallFunctionObjArgs(resolve, object, NULL);
    const unsigned long long bits = answer ? PyLong_AsUnsignedLongLong(answer) : 0;
    *node = (lineal_node){(uint32_t)bits, {(uint32_t)(bits >> 32)}};
    Py_DecRef(answer);
    return !PyErr_Occurred();
}

/* Writes the nodes of a list of lists, with an end after each, into `room` places. `resolve` gives
 * the bits of a node that is no number. A failure leaves an exception. */
LINEAL_API void read_nodes(PyObject *trees, PyObject *resolve, PyObject *value_name,
                           lineal_node *nodes, size_t room);

void read_nodes(PyObject *trees, PyObject *resolve, PyObject *value_name, lineal_node *nodes,
                size_t room) {
    Known known[REMEMBERED] = {0};
    const lineal_node *end = nodes + room;
    for (ssize_t index = 0; index < PyList_Size(trees); index++) {
        PyObject *tree = PyList_GetItem(trees, index);
        for (ssize_t place = 0; place < PyList_Size(tree) && nodes < end; place++, nodes++) {
            PyObject *object = PyList_GetItem(tree, place);
            Known *entry = &known[(uintptr_t)object % REMEMBERED];
            if (entry->object == object)
                *nodes = entry->node;
            else if (read_constant(object, value_name, nodes))
                continue;
            else if (read_other(object, resolve, nodes))
                *entry = (Known){object, *nodes};
            else
                return;
        }
        if (PyErr_Occurred() || nodes == end)
            return;
        *nodes++ = (lineal_node){LINEAL_NODE_END};
    }
}
