// A Python module whose function square(x) runs a kernel.
#define Py_LIMITED_API 0x03080000
#include <Python.h>
#include <hip/hip_runtime.h>

__global__ void SquareKernel(int x, int* result) { *result = x * x; }

static PyObject* Square(PyObject*, PyObject* arguments) {
  int x = 0, *on_device = nullptr;
  if (!PyArg_ParseTuple(arguments, "i", &x)) return nullptr;
  hipError_t status = hipMalloc(&on_device, sizeof x);
  if (status == hipSuccess) {
    SquareKernel<<<1, 1>>>(x, on_device);
    status = hipGetLastError();
  }
  if (status == hipSuccess) status = hipMemcpy(&x, on_device, sizeof x, hipMemcpyDeviceToHost);
  (void)hipFree(on_device);
  return status == hipSuccess ? PyLong_FromLong(x) : PyErr_Format(PyExc_RuntimeError, "%s", hipGetErrorString(status));
}

PyMODINIT_FUNC PyInit_squares() {
  static PyMethodDef functions[] = {{"square", Square, METH_VARARGS, "Squares a number on the GPU."}, {}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, "squares", nullptr, 0, functions};
  return PyModule_Create(&module);
}
